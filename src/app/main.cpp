// The program mdmini.
#include "app/process.h"

int main(int argc, char** argv) { return mdmini::Process().run(std::vector<std::string>(argv, argv + argc)); }
