metasync_test(simulator_stack_test SOURCES simulator_stack_test.cc LIBRARIES simulator LABELS stack)
metasync_slow_cases(simulator_stack_test hiveql_simulator_test "*/HiveQl")
