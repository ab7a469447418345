#include "forces/term_registry.h"

#include "base/error.h"

namespace mdmini {

TermState TermRegistry::addState(const std::string& name, const std::vector<double>& initial) {
    const TermState state = addScratch(initial.size());
    if (!states.emplace(name, state).second)
        throw Error("Two force terms have a state named \"{}\". Rename one.", name);
    std::ranges::copy(initial, initialState.begin() + state.places.begin);
    return state;
}

std::vector<double> TermRegistry::joinState(const State& stored) const {
    std::vector<double> joined = initialState;
    for (const auto& [name, values] : stored.terms) {
        const auto own = states.find(name);
        if (own == states.end()) continue;
        const Span places = own->second.places;
        if (std::ssize(values) != places.size())
            throw Error(
                "The checkpoint has {} numbers for \"{}\", but this input needs {}. Name the checkpoint of this "
                "run, or leave out -cpi and hand the state on with gmx grompp -t.",
                values.size(), name, places.size());
        std::ranges::copy(values, joined.begin() + places.begin);
    }
    return joined;
}

std::optional<std::string> TermRegistry::firstAlarm(const TermValues& values) const {
    for (const TermAlarm& alarm : alarms)
        if (std::optional<std::string> reason = alarm(values)) return reason;
    return {};
}

std::vector<EdrBlock> TermRegistry::dueBlocks(std::int64_t step, const TermValues& values) const {
    std::vector<EdrBlock> due;
    for (const TermBlock& block : blocks)
        if (step % block.interval == 0) due.push_back(block.contents(values));
    return due;
}

void TermRegistry::splitState(const std::vector<double>& joined, State& to) const {
    for (const auto& [name, state] : states)
        to.terms[name].assign(joined.begin() + state.places.begin, joined.begin() + state.places.end);
}

} // namespace mdmini
