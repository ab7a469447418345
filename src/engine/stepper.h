// The order of work in a step, for any device. Each call only queues an operation, unless it needs other ranks.
//
// A Device runs operations: it has `forEach`, `sum`, `forEachTeam`, `sortPairs` and `copy`.
#pragma once

#include "engine/interactions.h"
#include "integrate/atom_passes.h"
#include "integrate/sites.h"
#include "integrate/update.h"

namespace mdmini {

template <class Device> class Stepper {
public:
    using Snapshot = typename DomainArrays<Device>::Snapshot;

    Stepper(Device& device, const DomainArrays<Device>& arrays, Interactions& interactions)
        : device_(device), arrays_(arrays), global_(arrays.global), interactions_(interactions),
          parameters_(global_.model.input.parameters), dt_(static_cast<float>(parameters_.dt)) {}

    void runSteps(const std::vector<StepWork>& steps) {
        int reports = 0;
        for (int offset = 0; offset < std::ssize(steps); ++offset) {
            runStep(steps[offset], offset, reports);
            if (steps[offset].report) ++reports;
        }
        once(AdvanceClock{global_.coupling.data(), static_cast<int>(steps.size())});
    }

    /// Comes before every search.
    void prepareBox() { once(PrepareBox{global_.couplingView()}); }

    /// After an incident, it leaves the state that was saved before.
    void saveState() {
        save(arrays_.saved);
        once(SaveCoupling{global_.couplingView(), global_.savedCoupling.data(), global_.savedBaths.data()});
    }

    /// Waits for the device. Has the home atoms, in their order.
    State savedState() {
        State state = stateOf(device_.download(global_.savedCoupling).front(), device_.download(global_.savedBaths));
        for (const auto& [from, to] : {std::pair{&arrays_.saved.xq, &state.x}, {&arrays_.saved.v, &state.v}}) {
            const std::vector<Float4> packed = device_.download(*from);
            to->resize(arrays_.homeCount);
            std::transform(packed.begin(), packed.begin() + arrays_.homeCount, to->begin(),
                           [](Float4 a) { return a.xyz(); });
        }
        return state;
    }

    /// The atoms must have slots for the state's box. `x` and `v` are those of this rank's atoms. Giving them
    /// slots wrapped the positions, but the first search must start from the bits that an unbroken run has.
    void resume(const State& state, const std::vector<Vec3>& x, const std::vector<Vec3>& v) {
        device_.upload(arrays_.saved.xq, packAll(x, arrays_.domain.atoms.charge));
        device_.upload(arrays_.saved.v, packAll(v, arrays_.domain.atoms.inverseMass));
        device_.upload(global_.savedCoupling, std::vector{couplingOf(state)});
        device_.upload(global_.savedBaths, bathsOf(state, parameters_));
        rewind();
        if (!state.hasKinetic) measureMotion({.kinetic = true});
    }

    /// Saves the state, and makes clusters and the outer list from it.
    void search() {
        device_.timed(Part::Sort, [&] {
            saveState();
            sortSavedAtoms();
            interactions_.followSort();
        });
        device_.timed(Part::Search, [&] {
            for (int zone = 0; zone < arrays_.columns.zones; ++zone) once(ClearListPool{arrays_.lists(Zone{zone})});
            interactions_.search();
        });
    }

    /// Goes back to the state at the last search.
    void rewind() {
        restore(arrays_.saved);
        device_.copy(global_.coupling, global_.savedCoupling);
        device_.copy(global_.baths, global_.savedBaths);
    }

    /// Takes the positions in `saved` as the current ones.
    void adoptSavedPositions(const DMat3& box) {
        once(SetBox{global_.couplingView(), box});
        sortSavedAtoms();
    }

    void prepareStart() {
        const StepWork drift{.removeComMotion = true}, kinetic{.kinetic = true};
        if (!parameters_.continuation) move(Displace{{1, 0}, 0});
        placeSites(0);
        if (!parameters_.isDynamics()) return;
        if (!parameters_.continuation) {
            if (velocityVerlet()) move(HalfKick{{0, 0}});
            else move(Retrace{{-dt_, 0}});
            measureMotion(drift);
            rescale(drift);
        }
        measureMotion(kinetic);
        saveState();
    }

    /// Moves along the forces that are stored in place of the velocities.
    void descend(float scale) {
        move(Displace{{1, 0}, scale});
        placeSites(1);
    }

    void save(const Snapshot& to) { perLocalAtom(SaveAtoms{arrays_.particles(), to.xq.data(), to.v.data()}); }
    void restore(const Snapshot& from) {
        perLocalAtom(RestoreAtoms{arrays_.particles(), from.xq.data(), from.v.data()});
    }

private:
    void runStep(StepWork work, int offset, int reportIndex) {
        interactions_.addForces(work);
        foldForces();
        if (parameters_.slabGeometry && parameters_.usesCoulombPme()) addSlabForce(work);
        // The update shares out the forces of water sites itself, but that is too late for a frame.
        shareSiteForces(work.forces ? 0 : 1, work);

        const bool integrates = work.motion == Motion::Integrate;
        if (integrates && velocityVerlet()) finishVerletStep(work);
        if (work.hasFrame())
            device_.timed(Part::Frame, [&] { perAtom(CaptureFrame{arrays_.particles(), work, arrays_.frame.data()}); });
        if (integrates) integrate(work, offset);
        if (work.motion == Motion::ProjectForces) {
            move(ProjectForce{{1, 1}}, work.energy);
            sumOver(arrays_.homeCount, MeasureForces{arrays_.particles()}, sum::forceSquared);
        }
        close(work, offset, reportIndex);
        if (integrates) placeSites(1);
    }

    void integrate(StepWork work, int offset) {
        const bool langevin = parameters_.integrator == mdp::Integrator::Sd;
        if (work.thermostat || work.accelerateBox || (langevin && global_.annealingPoints.size() > 0))
            device_.timed(Part::Coupling, [&] { once(OpenStep{global_.couplingView(), work, offset}); });
        const float kick = velocityVerlet() ? dt_ / 2 : dt_;
        const LeapFrog leapFrog{{dt_, 1 / kick},
                                kick,
                                offset,
                                static_cast<float>((work.last ? farAway : parameters_.cutoff()) / parameters_.dt),
                                parameters_.mostConstraintFailures,
                                work.thermostat ? global_.baths.data() : nullptr,
                                work.accelerateBox ? global_.coupling.data() : nullptr};
        if (langevin) move(Langevin{leapFrog, global_.couplingView()}, work.energy);
        else move(leapFrog, work.energy);
    }

    /// Brings the velocities from half a step ago to now.
    void finishVerletStep(StepWork work) {
        if (!work.velocitiesCaughtUp) move(HalfKick{{dt_ / 2, 0}});
        if (!work.kinetic && !work.removeComMotion) return;
        device_.timed(Part::Coupling, [&] {
            measureMotion(work);
            rescale(work);
        });
    }

    /// Everything after the move: sums, pressure, report, drift removal and the next box.
    void close(StepWork work, int offset, int reportIndex) {
        if (velocityVerlet()) work.kinetic = work.removeComMotion = false;
        if (!work.energy && !work.kinetic && !work.removeComMotion && !work.accelerateBox) return;
        device_.timed(Part::Coupling, [&] {
            if (work.kinetic || work.removeComMotion) sumMotion();
            if (work.report)
                sumOver(static_cast<int>(arrays_.listedConstraints.size()),
                        SumConstraintError{arrays_.particles(), arrays_.listedConstraints.data()},
                        sum::constraintError);
            totalSums({sum::virial, global_.sums().width});
            once(CloseStep{global_.couplingView(), work, offset, global_.reports.data() + reportIndex,
                           global_.bathReports.data() + reportIndex * global_.baths.size()});
            rescale(work);
        });
    }

    template <class Rule> void move(const Rule& rule, bool sumVirial = false) {
        device_.timed(Part::Update, [&] {
            const Mobility<Rule> atoms{arrays_.particles(), rule};
            device_.forEachTeam(
                {static_cast<int>(arrays_.networks.size()), arrays_.mostLinks},
                SolveNetworks<Rule>{atoms, arrays_.networks.data(), arrays_.networkSolver(), arrays_.solved.data()},
                global_.sums(), sumVirial ? sum::virial : -1);
            const auto groups = static_cast<int>(arrays_.groups.size());
            sumOver(groups + static_cast<int>(arrays_.solved.size()),
                    MoveGroups<Rule>{atoms, groups, arrays_.groups.data(), arrays_.groupRecipe.data(),
                                     arrays_.recipes.data(), arrays_.solved.data()},
                    sum::virial, sumVirial);
        });
    }

    void sumMotion() {
        for (int group = 0; group < global_.motionGroupCount; ++group)
            sumOver(arrays_.homeCount, SumMotion{arrays_.particles(), group}, sum::kinetic(group));
    }

    /// Leaves the other sums in the ledger, where the constraint virial may still have to join them.
    void measureMotion(StepWork work) {
        sumMotion();
        totalSums({sum::fixedCount, global_.sums().width});
        once(TakeMotion{global_.couplingView(), work});
    }

    void rescale(StepWork work) {
        const bool followBox = work.scaleBox || work.accelerateBox;
        if (work.removeComMotion || followBox)
            perAtom(Rescale{arrays_.particles(), global_.couplingView(), work.removeComMotion, followBox});
    }

    void addSlabForce(StepWork work) {
        sumOver(arrays_.homeCount, SumDipole{arrays_.particles()}, sum::dipole);
        totalSums({sum::dipole, sum::virial});
        const AddSlabForce slab{arrays_.particles(), global_.totals.data(), global_.model.nonbonded.law.coulombScale,
                                global_.model.atoms.totalCharge};
        sumOver(arrays_.homeCount, slab, sum::coulombPme, work.energy);
    }

    void placeSites(int firstLevel) {
        for (int level = firstLevel; level < std::ssize(arrays_.domain.sites.levels); ++level)
            device_.timed(Part::Sites, [&] {
                device_.forEach(arrays_.domain.sites.levels[level].size(), PlaceSites{siteLevel(level)});
            });
    }

    void shareSiteForces(int firstLevel, StepWork work) {
        for (auto level = static_cast<int>(arrays_.domain.sites.levels.size()) - 1; level >= firstLevel; --level)
            device_.timed(Part::Sites, [&] {
                sumOver(arrays_.domain.sites.levels[level].size(), ShareSiteForces{siteLevel(level)}, sum::virial,
                        work.energy);
                foldForces();
            });
    }

    void foldForces() {
        if (global_.reproducible) device_.forEach(arrays_.slotCount, FoldForces{arrays_.particles()});
    }

    SiteLevel siteLevel(int level) const {
        return {arrays_.particles(), arrays_.sites.data() + arrays_.domain.sites.levels[level].begin,
                arrays_.siteParents.data()};
    }

    void sortSavedAtoms() {
        const ColumnGrid grid = arrays_.grid();
        perLocalAtom(KeyAtoms{arrays_.particles(), grid, arrays_.saved.xq.data(), arrays_.keys.data(),
                              arrays_.keyedAtoms.data()});
        device_.sortPairs(arrays_.keys, arrays_.keyedAtoms, arrays_.sortedKeys, arrays_.sortedAtoms,
                          grid.columnCount() * unsigned{ColumnGrid::heights});
        device_.forEach(grid.columnCount() + 1, FindBinStarts{grid.sortedKeys, arrays_.localCount,
                                                              ColumnGrid::heightBits, arrays_.columnStart.data()});
        device_.forEach(arrays_.slotCount, ClearSlots{arrays_.particles(), global_.model.nonbonded.typeCount - 1});
        perLocalAtom(FillSlots{arrays_.particles(), grid, arrays_.sortedAtoms.data(), arrays_.saved.xq.data(),
                               arrays_.atomType.data()});
    }

    void totalSums(Span columns) {
        device_.forEach(columns.size(), TotalSums{global_.sums(), columns.begin});
        interactions_.completeSums(columns);
    }
    bool velocityVerlet() const { return parameters_.integrator == mdp::Integrator::MdVv; }

    template <class Op> void once(const Op& op) { device_.forEach(1, op); }
    template <class Op> void perAtom(const Op& op) { device_.forEach(arrays_.homeCount, op); }
    template <class Op> void perLocalAtom(const Op& op) { device_.forEach(arrays_.localCount, op); }
    /// Adds what `op` returns to the ledger from `column` on, if that is `wanted`.
    template <class Op> void sumOver(int count, const Op& op, int column, bool wanted = true) {
        if (wanted) device_.sum(count, op, global_.sums(), column);
        else device_.forEach(count, op);
    }

    Device& device_;
    const DomainArrays<Device>& arrays_;
    const GlobalState<Device>& global_;
    Interactions& interactions_;
    const Parameters& parameters_;
    float dt_;
};

} // namespace mdmini
