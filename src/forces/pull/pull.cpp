#include "forces/pull/pull.h"

#include <fmt/format.h>

#include "atoms/selection.h"
#include "forces/pull/pull_coordinates.h"
#include "forces/pull/pull_files.h"
#include "forces/pull/pull_tables.h"
#include "forces/shared_positions.h"

namespace mdmini::pull {
namespace {

std::optional<std::string> describeFault(const Fault& fault) {
    if (fault.kind == Fault::none) return {};
    std::string_view problem = "has no atom in its cylinder. Make the layer its first group, or raise pull-cylinder-r";
    if (fault.kind == Fault::targetOutOfRange)
        problem = "has a reference value below 0, or an angle's above 180 degrees. Change its init or rate, or take "
                  "the geometry direction, which has a sign";
    if (fault.kind == Fault::nearsOtherImage)
        problem =
            "has groups further apart than 0.49 of the box, so that another periodic image is about to be the nearest. "
            "Enlarge the box, leave axes out of its dim, or take the geometry direction-periodic";
    return fmt::format("At step {:.0f}, pull coordinate {:.0f} {}; then rerun gmx grompp.", fault.step,
                       fault.coordinate + 1, problem);
}

template <class T> int countOf(const std::vector<T>& items) { return static_cast<int>(items.size()); }

/// A step sums each group's members, works out all coordinates in one thread, and hands the forces to the members. A
/// cylinder needs a second sum, around its other group. Constraints repeat all three after the move.
class PullTerm final : public ForceTerm {
public:
    PullTerm(const Model& model, TermRegistry& registry)
        : settings_(*model.input.parameters.pull), tables_(model), registry_(registry) {
        if (!std::ranges::all_of(tables_.coordinates, &PullCoordinate::isConstraint))
            energy_ = registry.addEnergy("COM Pull En.");
        if (settings_.followsPreviousCentre) previous_ = registry.addState(pullCentresName, tables_.startCentres);
        rows_ = addFiles(settings_, coordinateStates_, registry);
        registry.addAlarm([this](const TermValues& values) {
            const std::span<const double> fault = values[fault_];
            return describeFault({fault[0], fault[1], fault[2]});
        });
    }

    void addForces(const TermStep& step) override {
        if (settings_.followsPreviousCentre && step.work.motion == Motion::None) restartCentres(step);
        evaluate(step);
        step.forEach(countOf(tables_.members), PushMembers{groupsIn(step)});
    }

    void constrain(const TermStep& step) override {
        if (!hasConstraints_) return;
        const bool isStart = step.work.motion == Motion::None, retraces = isStart && step.work.velocities;
        if (isStart) evaluate(step);
        const double inverseDt = leadOf(step) != 0 ? 1 / leadOf(step) : 0;
        const double* totals = sumGroups(step, groups_, true, retraces ? leadOf(step) : 0);
        step.forEach(1, SolveConstraints{coordinatesIn(step, totals), settings_.constraintTolerance, inverseDt});
        for (int g = 0; g < countOf(tables_.groups); ++g) {
            const auto constrains = [&](const PullCoordinate& c) {
                return c.isConstraint() && (c.groups[0] == g || c.groups[1] == g);
            };
            if (std::ranges::any_of(tables_.coordinates, constrains))
                step.forEach(tables_.membersOf[g].size(),
                             MoveMembers{groupsIn(step), tables_.membersOf[g].begin, inverseDt, !retraces});
        }
    }

private:
    template <class T> TermState scratchFor(std::size_t count) {
        return registry_.addScratch(count * sizeof(T) / sizeof(double));
    }
    template <class T> static T* stateAs(const TermStep& step, TermState state) {
        return state.places.size() > 0 ? reinterpret_cast<T*>(step.data(state)) : nullptr;
    }

    /// A step aims at the next one. The start velocities are those that led here from the step before.
    static double leadOf(const TermStep& step) {
        if (step.work.motion == Motion::Integrate) return step.clock.dt;
        return step.work.velocities ? -step.clock.dt : 0;
    }

    Groups groupsIn(const TermStep& step) const {
        return {step.particles,
                step.data(groups_),
                step.data(members_),
                step.data(coordinates_),
                stateAs<GroupState>(step, groupStates_),
                settings_.cylinderRadius};
    }

    Coordinates coordinatesIn(const TermStep& step, const double* totals) const {
        return {groupsIn(step),
                countOf(tables_.groups),
                countOf(tables_.coordinates),
                stateAs<CoordinateState>(step, coordinateStates_),
                stateAs<Fault>(step, fault_),
                {{{stateAs<double>(step, rows_[0]), settings_.nstxout},
                  {stateAs<double>(step, rows_[1]), settings_.nstfout}}},
                totals,
                step.clock,
                leadOf(step),
                step.work,
                step.sums};
    }

    const double* sumGroups(const TermStep& step, TermTable<Group> groups, bool keepsReferences,
                            double drift = 0) const {
        const double* shared = keepsReferences ? nullptr : sharePositions(step, referenceAtoms_, references_);
        Groups in = groupsIn(step);
        in.groups = step.data(groups);
        step.forEach(countOf(tables_.chunks), SumGroups{in, step.data(chunks_), shared, stateAs<DVec3>(step, previous_),
                                                        keepsReferences, step.sums.from(sums_.columns.begin), drift});
        return step.total(sums_);
    }

    const double* sumCylinders(const TermStep& step, const Coordinates& all) const {
        if (tables_.cylinderChunks.empty()) return nullptr;
        step.forEach(all.groupCount, PlaceCylinders{all});
        step.forEach(countOf(tables_.cylinderChunks), SumGroups{all.in, step.data(cylinderChunks_), nullptr, nullptr,
                                                                true, step.sums.from(cylinderSums_.columns.begin)});
        return step.total(cylinderSums_);
    }

    /// A rerun's frame may lie far from the one before, so its centres start from the pbcatoms, as in a new run.
    void restartCentres(const TermStep& step) const {
        Coordinates onlyGroups = coordinatesIn(step, sumGroups(step, startGroups_, false));
        onlyGroups.groupCount = countOf(settings_.groups);
        onlyGroups.count = 0;
        step.forEach(1, EvaluateCoordinates{onlyGroups, nullptr, stateAs<DVec3>(step, previous_), nullptr, nullptr,
                                            step.lambdas, 0, 0, false});
    }

    void evaluate(const TermStep& step) const {
        const Coordinates all = coordinatesIn(step, sumGroups(step, groups_, false));
        // With constraints, a step's row is complete only after the move.
        const bool records = step.work.motion == Motion::Integrate ? !hasConstraints_ : step.work.report;
        step.forEach(1, EvaluateCoordinates{all, sumCylinders(step, all), stateAs<DVec3>(step, previous_),
                                            step.data(program_), step.data(expressions_), step.lambdas,
                                            step.work.energy ? energy_.column : 0, step.slopeColumn(Lambda::Restraint),
                                            records});
    }

    const Pull& settings_;
    const Tables tables_;
    TermRegistry& registry_;
    bool hasConstraints_ = std::ranges::any_of(tables_.coordinates, &PullCoordinate::isConstraint);

    TermTable<PullCoordinate> coordinates_ = registry_.addTable(tables_.coordinates);
    TermTable<Group> groups_ = registry_.addTable(tables_.groups),
                     startGroups_ = registry_.addTable(tables_.startGroups);
    TermTable<int> referenceAtoms_ = registry_.addTable(atomsOfAll(tables_.startGroups, &Group::referenceAtom));
    TermTable<Member> members_ = registry_.addTable(tables_.members);
    TermTable<Span> chunks_ = registry_.addTable(tables_.chunks),
                    cylinderChunks_ = registry_.addTable(tables_.cylinderChunks);
    TermTable<Instruction> program_ = registry_.addTable(tables_.program);
    TermTable<Span> expressions_ = registry_.addTable(tables_.expressions);

    TermSums references_ = registry_.addSums(3 * countOf(tables_.groups));
    TermSums sums_ = registry_.addSums(sumsPerGroup * countOf(tables_.groups)),
             cylinderSums_ = registry_.addSums(sums_.columns.size());
    TermState groupStates_ = scratchFor<GroupState>(tables_.groups.size());
    TermState coordinateStates_ = scratchFor<CoordinateState>(tables_.coordinates.size()),
              fault_ = scratchFor<Fault>(1);
    TermState previous_{};
    std::array<TermState, 2> rows_{};
    TermEnergy energy_{};
};

} // namespace
} // namespace mdmini::pull

std::unique_ptr<mdmini::ForceTerm> mdmini::makePull(const Model& model, TermRegistry& registry) {
    return model.input.parameters.pull ? std::make_unique<pull::PullTerm>(model, registry) : nullptr;
}
