#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "cli/flags.h"
#include "cli/options.h"
#include "domain/ranks.h"
#include "run/build_info.h"
#include "run/simulation.h"

int main(int argc, char** argv) {
    using namespace mdmini;
    Ranks ranks;
    try {
        const Options options = parseOptions(std::vector<std::string>(argv, argv + argc));
        std::string answer;
        switch (options.action) {
        case Action::Simulate: return simulate(options, ranks);
        case Action::Help: answer = helpText(); break;
        case Action::Version: answer = versionText(); break;
        case Action::HardwareText:
        case Action::HardwareJson: answer = reportHardware(options, ranks);
        }
        if (ranks.isRoot()) std::fputs(answer.c_str(), stdout);
        return EXIT_SUCCESS;
    } catch (const std::bad_alloc&) {
        ranks.fail("Out of memory. Ask for more, or simulate a smaller system.");
    } catch (const std::exception& error) {
        ranks.fail(error.what());
    }
    return EXIT_FAILURE;
}
