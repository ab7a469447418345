#include "io/dhdl.h"

#include <fmt/ranges.h>

#include "io/xvg.h"

namespace mdmini {
namespace {

// These are Grace's codes for Greek letters.
constexpr std::string_view lambdaSign = R"(\xl\f{})", deltaH = R"(\xD\f{}H)";

std::string componentName(Lambda component) {
    constexpr std::array names{"fep", "mass", "coul", "vdw", "bonded", "restraint", "temperature"};
    return names.at(static_cast<int>(component)) + std::string("-lambda");
}

std::string inBrackets(const std::vector<std::string>& items) {
    return items.size() == 1 ? items.front() : fmt::format("({})", fmt::join(items, ", "));
}

} // namespace

DhdlTable::DhdlTable(const Parameters& p) : parameters_(p), settings_(p.freeEnergy.value()) {
    if (settings_.printedEnergy != mdp::DhdlEnergy::No && (settings_.separateFile || settings_.namesState()))
        columns_.push_back({Kind::Energy, 0});
    for (int k = 0; settings_.writesDerivatives && k < std::ssize(settings_.listed); ++k)
        columns_.push_back({Kind::Slope, k});
    for (int k = settings_.foreignStates().begin; k < settings_.foreignStates().end; ++k)
        columns_.push_back({Kind::Foreign, k});
    if (p.hasBarostat() && settings_.namesState()) columns_.push_back({Kind::VolumeWork, 0});
}

double DhdlTable::valueOf(Column column, const DhdlSample& sample) const {
    const bool isPotential = settings_.printedEnergy == mdp::DhdlEnergy::Potential && settings_.separateFile;
    switch (column.kind) {
    case Kind::Foreign: return sample.foreign.at(column.index);
    case Kind::Slope: return sample.slopes[settings_.listed[column.index]];
    case Kind::Energy: return sample.potential + (isPotential ? 0 : sample.kinetic);
    default: return sample.volumeWork;
    }
}

std::vector<double> DhdlTable::listedOf(const Lambdas& lambdas) const {
    std::vector<double> values;
    for (const Lambda component : settings_.listed) values.push_back(lambdas[component]);
    return values;
}

std::string DhdlTable::describe(const Lambdas& lambdas) const {
    std::vector<std::string> values;
    for (const double value : listedOf(lambdas)) values.push_back(fmt::format("{:.4f}", value));
    return inBrackets(values);
}

std::string DhdlTable::legendOf(Column column) const {
    const bool namesState = settings_.namesState();
    if (column.kind == Kind::Foreign)
        return fmt::format("{} {} {}{}", deltaH, lambdaSign, namesState ? "to " : "",
                           describe(settings_.states[column.index]));
    if (column.kind == Kind::Energy)
        return settings_.printedEnergy == mdp::DhdlEnergy::Potential ? "Potential Energy (kJ/mol)"
                                                                     : "Total Energy (kJ/mol)";
    if (column.kind == Kind::VolumeWork) return "pV (kJ/mol)";
    if (!namesState) return fmt::format("dH/d{0} {0} {1:.4f}", lambdaSign, settings_.initLambda);
    const Lambda component = settings_.listed[column.index];
    return fmt::format("dH/d{} {} = {:.4f}", lambdaSign, componentName(component),
                       settings_.states[settings_.state][component]);
}

std::string DhdlTable::header() const {
    const bool hasStates = !settings_.states.empty();
    const std::string title = fmt::format("dH/d{}{}", lambdaSign, hasStates ? fmt::format(" and {}", deltaH) : "");
    std::string subtitle;
    if (const std::optional<double> kelvin = parameters_.constantTemperature())
        subtitle = fmt::format("T = {:g} (K) ", *kelvin);
    if (settings_.deltaLambda == 0 && settings_.namesState()) {
        std::vector<std::string> names;
        std::ranges::transform(settings_.listed, std::back_inserter(names), componentName);
        subtitle += fmt::format("{} state {}: {} = {}", lambdaSign, settings_.state, inBrackets(names),
                                describe(settings_.states[settings_.state]));
    } else if (settings_.deltaLambda == 0) {
        subtitle += fmt::format("{} = {:.4f}", lambdaSign, settings_.initLambda);
    }
    std::vector<std::string> legends;
    for (std::size_t k = 0; hasStates && k < columns_.size(); ++k) legends.push_back(legendOf(columns_[k]));
    return xvgHeader({title, fmt::format(R"({} (kJ/mol [{}]\S-1\N))", title, lambdaSign), legends, subtitle});
}

std::string DhdlTable::row(double time, const DhdlSample& sample) const {
    std::string text = fmt::format("{:.4f}", time);
    for (const Column column : columns_) text += fmt::format(" {:#.8g}", valueOf(column, sample));
    return text + '\n';
}

void DhdlTable::append(DhdlHistory& history, double time, const DhdlSample& sample) const {
    history.columns.resize(columns_.size());
    if (columns_.empty() || history.columns.front().empty()) history.startTime = time;
    for (std::size_t k = 0; k < columns_.size(); ++k)
        history.columns[k].push_back(static_cast<float>(valueOf(columns_[k], sample)));
}

std::vector<EdrBlock> DhdlTable::edrBlocks(const DhdlHistory& history) const {
    constexpr int collectionId = 4, samplesId = 6;
    if (history.columns.empty() || history.columns.front().empty()) return {};
    std::vector<double> numbers{parameters_.constantTemperature().value_or(0), history.startTime,
                                settings_.nstdhdl * parameters_.dt, settings_.initLambda,
                                settings_.nstdhdl * settings_.deltaLambda};
    std::vector<EdrBlock> blocks{{collectionId, {numbers}}};
    if (settings_.namesState()) {
        std::ranges::copy(listedOf(settings_.states[settings_.state]), std::back_inserter(numbers));
        std::vector<int> state{settings_.state, static_cast<int>(settings_.listed.size())};
        for (const Lambda component : settings_.listed) state.push_back(static_cast<int>(component));
        blocks.front().parts = {numbers, state};
    }
    for (std::size_t k = 0; k < columns_.size(); ++k) {
        const auto [kind, index] = columns_[k];
        std::vector<double> lambdas;
        if (kind == Kind::Foreign) lambdas = listedOf(settings_.states[index]);
        if (kind == Kind::Slope) lambdas = {settings_.initLambda};
        blocks.push_back(
            {samplesId,
             {std::vector{static_cast<int>(kind), kind == Kind::Slope ? index : 0}, lambdas, history.columns[k]}});
    }
    return blocks;
}

} // namespace mdmini
