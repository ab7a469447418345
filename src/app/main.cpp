#include <cstdio>
#include <cstdlib>
#include <exception>

#include "app/build_info.h"
#include "app/flags.h"
#include "app/options.h"
#include "base/error.h"
#include "comm/ranks.h"
#include "io/terminal.h"
#include "run/simulation.h"

int main(int argc, char** argv) {
    using namespace mdmini;
    occupyStandardStreams();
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
    } catch (const std::exception& error) {
        ranks.fail(describeFailure(error));
    }
    return EXIT_FAILURE;
}
