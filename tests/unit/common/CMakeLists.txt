metasync_test(common_test SOURCES location_test.cc text_test.cc LIBRARIES metasync_common)
