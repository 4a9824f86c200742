add_library(simulator STATIC
  expectations.cc history.cc lake_actor.cc lake_actor_upkeep.cc shape.cc simulator.cc
  sync_actor.cc truth.cc)
target_link_libraries(simulator PUBLIC lake_writer memory_catalog metasync_engine)
target_compile_options(simulator PRIVATE -O1)
metasync_warnings(simulator)
