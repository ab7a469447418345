#include "forces/disre/disre.h"

#include <cstdlib>

#include "base/error.h"
#include "forces/shared_positions.h"

namespace mdmini::disre {
namespace {

/// Entries of the topology with the same parameter set form one restraint.
struct RestraintTables {
    explicit RestraintTables(const RunInput& input) {
        const Topology& top = input.topology;
        std::map<int, std::vector<Pair>> bySet;
        std::map<int, int> placeOf;
        int entries = 0;
        top.forEachInteraction(Function::DistanceRestraint, [&](const Interaction& entry) {
            Pair& pair = bySet[entry.set].emplace_back(Pair{{}, entries++});
            for (const int end : {0, 1}) {
                const auto [place, isNew] = placeOf.try_emplace(entry.atoms.at(end), static_cast<int>(atoms.size()));
                if (isNew) atoms.push_back(entry.atoms.at(end));
                pair.atoms.at(end) = place->second;
            }
        });
        const std::map<int, int> perMolecule = countPerMolecule(top);
        for (const auto& [set, own] : bySet) add(input.parameters.disre, top.sets[set], own, perMolecule.at(set));
    }

    std::vector<Restraint> restraints;
    std::vector<Pair> pairs;
    std::vector<int> atoms;

private:
    static std::map<int, int> countPerMolecule(const Topology& top) {
        std::map<int, int> counts;
        const auto count = [&](const InteractionLists& lists) {
            const std::vector<int>& list = lists[static_cast<int>(Function::DistanceRestraint)];
            for (std::size_t at = 0; at < list.size(); at += 3) ++counts[list[at]];
        };
        for (const MoleculeType& type : top.moleculeTypes) count(type.lists);
        count(top.intermolecular);
        return counts;
    }

    void add(const DistanceRestraints& settings, const ParameterSet& set, const std::vector<Pair>& own,
             int perMolecule) {
        if (std::ssize(own) > perMolecule && !settings.isEnsemble)
            throw Error("The system has several copies of a molecule with distance restraints. To restrain each by "
                        "itself, use [ bonds ] of type 10; to restrain their sum, set disre = ensemble. Then rerun gmx "
                        "grompp.");
        const auto first = static_cast<int>(pairs.size());
        pairs.insert(pairs.end(), own.begin(), own.end());
        const auto value = [&](int k) { return static_cast<float>(set.values.at(k)); };
        const bool isPlain = value(1) == 2; // This type follows neither disre-tau nor disre-weighting.
        restraints.push_back({.pairs = {first, static_cast<int>(pairs.size())},
                              .pairsPerMolecule = perMolecule,
                              .low = value(2),
                              .up1 = value(3),
                              .up2 = value(4),
                              .k = static_cast<float>(settings.forceConstant) * value(5),
                              .isAveraged = !isPlain,
                              .isMixed = !isPlain && settings.isMixed,
                              .isConservative = own.size() > 1 && (isPlain || !settings.weighsEqually)});
    }
};

class RestraintTerm final : public ForceTerm {
public:
    RestraintTerm(const Model& model, TermRegistry& registry)
        : tables_(model.input), restraints_(registry.addTable(tables_.restraints)),
          pairs_(registry.addTable(tables_.pairs)), atoms_(registry.addTable(tables_.atoms)),
          distances_(registry.addScratch(tables_.pairs.size())) {
        const Parameters& p = model.input.parameters;
        if (model.hasDomains) positions_ = registry.addSums(3 * static_cast<int>(tables_.atoms.size()));
        if (p.disre.tau > 0) {
            memory_ = std::exp(-p.dt / p.disre.tau);
            unfilled_ = registry.addState(restraintAgeName, {1});
            averages_ = registry.addState(restraintAveragesName, std::vector<double>(tables_.pairs.size()));
        } else {
            averages_ = registry.addScratch(tables_.pairs.size());
        }
        if (p.disre.outputInterval > 0)
            registry.addBlock({p.disre.outputInterval, [this](const TermValues& values) { return blockOf(values); }});
    }

    void addForces(const TermStep& step) override {
        const double* shared = sharePositions(step, atoms_, positions_);
        double* unfilled = unfilled_ && step.work.motion == Motion::Integrate ? step.data(*unfilled_) : nullptr;
        if (unfilled != nullptr) step.forEach(1, AgeAverages{unfilled, memory_});
        step.addForces(static_cast<int>(tables_.restraints.size()),
                       Restrain{step.particles, step.data(restraints_), step.data(pairs_), step.data(atoms_), shared,
                                unfilled, memory_, step.data(distances_), step.data(averages_), step.sums,
                                step.work.energy},
                       TermEnergy{sum::bonded(Function::DistanceRestraint)});
    }

private:
    EdrBlock blockOf(const TermValues& values) const {
        const auto asFloats = [&](TermState state) {
            return std::vector<float>(values[state].begin(), values[state].end());
        };
        constexpr int blockId = 3;
        return {blockId, {asFloats(distances_), asFloats(averages_)}};
    }

    RestraintTables tables_;
    TermTable<Restraint> restraints_;
    TermTable<Pair> pairs_;
    TermTable<int> atoms_;
    TermSums positions_{};
    TermState distances_, averages_{};
    std::optional<TermState> unfilled_;
    double memory_ = 0;
};

} // namespace
} // namespace mdmini::disre

std::unique_ptr<mdmini::ForceTerm> mdmini::makeDistanceRestraints(const Model& model, TermRegistry& registry) {
    if (!model.input.topology.uses(Function::DistanceRestraint)) return nullptr;
    if (std::getenv("GMX_DISRE_ENSEMBLE_SIZE") != nullptr)
        throw Error("mdmini does not average distance restraints over several simulations. Unset "
                    "GMX_DISRE_ENSEMBLE_SIZE, or run with GROMACS's own mdrun.");
    return std::make_unique<disre::RestraintTerm>(model, registry);
}
