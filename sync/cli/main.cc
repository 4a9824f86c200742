#include "program.h"

int main(int argc, char** argv) { return metasync::cli::run({argv + 1, argv + argc}); }
