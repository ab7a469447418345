#include "io/log.h"

#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>

#include "system/error.h"

namespace mdmini {
namespace {

/// The terms before the box and the tensors, five to a pair of lines.
std::string energyBlock(const EnergyTerms& terms) {
    constexpr std::size_t perLine = 5;
    const std::size_t shown =
        std::ranges::find_if(
            terms,
            [](const EnergyTerm& term) { return term.name.starts_with("Box-") || term.name.starts_with("Vir-"); }) -
        terms.begin();
    std::string text = "   Energies (kJ/mol)\n";
    for (std::size_t first = 0; first < shown; first += perLine) {
        std::string values;
        for (std::size_t k = first; k < std::min(first + perLine, shown); ++k) {
            text += fmt::format("{:>15}", terms[k].name + (terms[k].name.starts_with("Pres") ? " (bar)" : ""));
            values += fmt::format("{:15.5e}", terms[k].value);
        }
        text += fmt::format("\n{}\n", values);
    }
    return text;
}

} // namespace

void Log::write(std::string_view text) {
    if (file_ != nullptr) file_->write(fmt::format("{}\n", text));
}

void Log::writeAndShow(std::string_view text) {
    write(text);
    if (file_ != nullptr) fmt::print(stderr, "{}\n", text);
}

void Log::writeIfPossible(std::string_view text) {
    try {
        write(text);
    } catch (const Error&) { // the caller is about to report the first failure
    }
}

void Log::writeEnergies(std::int64_t step, double time, const EnergyTerms& terms) {
    write(fmt::format("{:>15}{:>15}\n{:15}{:15.5f}\n\n{}", "Step", "Time", step, time, energyBlock(terms)));
}

void Log::writeAverages(std::int64_t steps, const EnergySums& sums, EnergyTerms names) {
    if (sums.samples == 0) return;
    for (std::size_t k = 0; k < names.size(); ++k) names[k].value = sums.total[k] / static_cast<double>(sums.samples);
    write(fmt::format(
        "\t<======  ###############  ==>\n\t<====  A V E R A G E S  ====>\n\t<==  ###############  ======>\n\n"
        "\tStatistics over {} steps using {} frames\n\n{}",
        steps, sums.samples, energyBlock(names)));
}

std::string dateAndTime() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    return fmt::format("{:%a %b %e %H:%M:%S %Y}", local);
}

} // namespace mdmini
