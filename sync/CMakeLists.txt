add_subdirectory(engine)
add_subdirectory(config)
add_subdirectory(cli)
