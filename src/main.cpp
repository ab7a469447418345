#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "cli/options.h"
#include "domain/ranks.h"
#include "run/simulation.h"

int main(int argc, char** argv) {
    using namespace mdmini;
    Ranks ranks;
    try {
        const Options options = parseOptions(std::vector<std::string>(argv, argv + argc));
        if (!options.help && !options.version) simulate(options, ranks);
        else if (ranks.isRoot()) std::fputs((options.help ? helpText() : versionText()).c_str(), stdout);
        return EXIT_SUCCESS;
    } catch (const std::bad_alloc&) {
        ranks.fail("Out of memory. Ask for more, or simulate a smaller system.");
    } catch (const std::exception& error) {
        ranks.fail(error.what());
    }
    return EXIT_FAILURE;
}
