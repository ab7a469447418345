#include "forces/term_registry.h"

#include "base/error.h"

namespace mdmini {

TermState TermRegistry::addState(const std::string& name, const std::vector<double>& initial) {
    const auto first = static_cast<int>(initialState.size());
    const TermState state{{first, first + static_cast<int>(initial.size())}};
    if (!states.emplace(name, state).second)
        throw Error("Two force terms have a state named \"{}\". Rename one.", name);
    initialState.insert(initialState.end(), initial.begin(), initial.end());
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

void TermRegistry::splitState(const std::vector<double>& joined, State& to) const {
    for (const auto& [name, state] : states)
        to.terms[name].assign(joined.begin() + state.places.begin, joined.begin() + state.places.end);
}

} // namespace mdmini
