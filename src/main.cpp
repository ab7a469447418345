#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "cli/options.h"
#include "run/simulation.h"

int main(int argc, char** argv) {
    using namespace mdmini;
    try {
        const Options options = parseOptions(std::vector<std::string>(argv, argv + argc));
        if (options.help) std::fputs(helpText().c_str(), stdout);
        else if (options.version) std::fputs(versionText().c_str(), stdout);
        else simulate(options);
        return EXIT_SUCCESS;
    } catch (const std::bad_alloc&) {
        std::fputs("\nmdmini: error: Out of memory. Ask for more, or simulate a smaller system.\n", stderr);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "\nmdmini: error: %s\n", error.what());
    }
    return EXIT_FAILURE;
}
