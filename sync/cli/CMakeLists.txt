find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
find_package(indicators REQUIRED)
find_package(spdlog REQUIRED)

# All of the program but main(), so that tests can link it.
metasync_library(metasync_cli
  arguments.cc command.cc diagnosis.cc flag_use.cc inspection.cc json.cc log.cc
  plan_summary.cc plan_text.cc program.cc progress.cc selection.cc terminal.cc
  help/completion.cc help/man_page.cc help/topics.cc help/usage.cc
  commands/collect.cc
  commands/discover.cc commands/doctor.cc commands/drop.cc commands/inspect.cc commands/plan.cc
  commands/serve.cc commands/status.cc commands/sync.cc commands/verify.cc commands/wait.cc)
target_compile_definitions(metasync_cli PRIVATE METASYNC_VERSION="${PROJECT_VERSION}")
target_link_libraries(metasync_cli
  PUBLIC metasync_report metasync_runner
  PRIVATE Boost::program_options indicators::indicators metasync_service
    metasync_collect spdlog::spdlog)

add_executable(metasync main.cc)
target_link_libraries(metasync PRIVATE metasync_cli)
add_dependencies(metasync metasync_modules)
metasync_warnings(metasync)
metasync_install_binary(metasync bin)
