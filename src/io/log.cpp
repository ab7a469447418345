#include "io/log.h"

#include <algorithm>
#include <ctime>
#include <span>

#include <fmt/chrono.h>

#include "base/error.h"

namespace mdmini {
namespace {

/// Lays out names above their values, five to a pair of lines.
std::string table(std::span<const EnergyTerm> terms) {
    constexpr std::size_t perLine = 5;
    std::string text;
    for (std::size_t first = 0; first < terms.size(); first += perLine) {
        std::string values;
        for (const EnergyTerm& term : terms.subspan(first, std::min(perLine, terms.size() - first))) {
            text += fmt::format("{:>15}", term.name + (term.name.starts_with("Pres") ? " (bar)" : ""));
            values += fmt::format("{:15.5e}", term.value);
        }
        text += fmt::format("\n{}\n", values);
    }
    return text;
}

/// Returns the table of the terms that come before the box, the tensors and the energy groups.
std::string energyBlock(const EnergyTerms& terms) {
    const auto end = std::ranges::find_if(terms, [](const EnergyTerm& term) {
        return term.name.starts_with("Box-") || term.name.starts_with("Vir-") || term.name.starts_with("Coul-SR:");
    });
    return "   Energies (kJ/mol)\n" + table({terms.begin(), end});
}

EnergyTerms startingWith(const EnergyTerms& terms, std::initializer_list<std::string_view> starts) {
    EnergyTerms chosen;
    for (const EnergyTerm& term : terms)
        if (std::ranges::any_of(starts, [&](std::string_view start) { return term.name.starts_with(start); }))
            chosen.push_back(term);
    return chosen;
}

std::string tensorBlock(std::string_view title, const EnergyTerms& elements) {
    if (elements.empty()) return {};
    std::string text = fmt::format("   {}\n", title);
    for (std::size_t k = 0; k < elements.size(); ++k)
        text += fmt::format("{:15.5e}{}", elements[k].value, k % 3 == 2 ? "\n" : "");
    return text;
}

/// Returns a table with a row for each pair of energy groups.
std::string groupBlock(const EnergyTerms& terms) {
    std::string heading, rows;
    for (const EnergyTerm& term : terms) {
        const std::size_t colon = term.name.find(':');
        const std::string kind = fmt::format("{:>15}", term.name.substr(0, colon));
        if (heading.find(kind) == std::string::npos) heading += kind;
        if (heading.starts_with(kind)) rows += fmt::format("\n{:>15}", term.name.substr(colon + 1));
        rows += fmt::format("{:15.5e}", term.value);
    }
    return terms.empty() ? "" : fmt::format("{:>15}{}{}\n", "Epot (kJ/mol)", heading, rows);
}

} // namespace

void Log::write(std::string_view text) {
    if (file_ != nullptr) file_->write(fmt::format("{}\n", text));
}

void Log::writeAndShow(std::string_view text) {
    write(text);
    if (file_ == nullptr) return;
    if (show_) show_(text);
    else tellUser(fmt::format("{}\n", text));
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

void Log::writeAverages(std::int64_t steps, std::int64_t samples, const EnergyTerms& means) {
    write(fmt::format(
        "\t<======  ###############  ==>\n\t<====  A V E R A G E S  ====>\n\t<==  ###############  ======>\n\n"
        "\tStatistics over {} steps using {} frames\n\n{}",
        steps, samples, energyBlock(means)));
    for (const std::string& block :
         {table(startingWith(means, {"Box-X", "Box-Y", "Box-Z"})), table(startingWith(means, {"Volume", "Density"})),
          tensorBlock("Total Virial (kJ/mol)", startingWith(means, {"Vir-"})),
          tensorBlock("Pressure (bar)", startingWith(means, {"Pres-"})),
          groupBlock(startingWith(means, {"Coul-SR:", "LJ-SR:", "Coul-14:", "LJ-14:"})),
          table(startingWith(means, {"T-"}))})
        if (!block.empty()) write(block);
}

std::string dateAndTime() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    return fmt::format("{:%a %b %e %H:%M:%S %Y}", local);
}

} // namespace mdmini
