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
    using Snapshot = typename Storage<Device>::Snapshot;

    Stepper(Device& device, const Storage<Device>& storage, Interactions& interactions)
        : device_(device), s_(storage), c_(storage.common), interactions_(interactions), p_(c_.model.input.parameters),
          dt_(static_cast<float>(p_.dt)) {}

    void runSteps(const std::vector<StepWork>& steps) {
        int reports = 0;
        for (int offset = 0; offset < std::ssize(steps); ++offset) {
            runStep(steps[offset], offset, reports);
            if (steps[offset].report) ++reports;
        }
        once(AdvanceClock{c_.coupling.data(), static_cast<int>(steps.size())});
    }

    /// Comes before every search.
    void prepareBox() { once(PrepareBox{c_.controller()}); }

    /// After an incident, it leaves the state that was saved before.
    void saveState() {
        save(s_.saved);
        once(SaveCoupling{c_.controller(), c_.savedCoupling.data(), c_.savedBaths.data()});
    }

    /// Waits for the device. Has the home atoms, in their order.
    State savedState() {
        State state = stateOf(device_.download(c_.savedCoupling).front(), device_.download(c_.savedBaths));
        for (const auto& [from, to] : {std::pair{&s_.saved.xq, &state.x}, {&s_.saved.v, &state.v}}) {
            const std::vector<Float4> packed = device_.download(*from);
            to->resize(s_.homeCount);
            std::transform(packed.begin(), packed.begin() + s_.homeCount, to->begin(),
                           [](Float4 a) { return a.xyz(); });
        }
        return state;
    }

    /// The atoms must have slots for the state's box. `x` and `v` are those of this rank's atoms. Giving them
    /// slots wrapped the positions, but the first search must start from the bits that an unbroken run has.
    void resume(const State& state, const std::vector<Vec3>& x, const std::vector<Vec3>& v) {
        device_.upload(s_.saved.xq, packAll(x, s_.share.atoms.charge));
        device_.upload(s_.saved.v, packAll(v, s_.share.atoms.inverseMass));
        device_.upload(c_.savedCoupling, std::vector{couplingOf(state)});
        device_.upload(c_.savedBaths, bathsOf(state, p_));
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
            for (int zone = 0; zone < s_.columns.zones; ++zone) once(ClearListPool{s_.lists(Zone{zone})});
            interactions_.search();
        });
    }

    /// Goes back to the state at the last search.
    void rewind() {
        restore(s_.saved);
        device_.copy(c_.coupling, c_.savedCoupling);
        device_.copy(c_.baths, c_.savedBaths);
    }

    /// Takes the positions in `saved` as the current ones.
    void adoptSavedPositions(const DMat3& box) {
        once(SetBox{c_.controller(), box});
        sortSavedAtoms();
    }

    void prepareStart() {
        const StepWork drift{.removeDrift = true}, kinetic{.kinetic = true};
        if (!p_.continuation) move(Displace{{1, 0}, 0});
        placeSites(0);
        if (!p_.isDynamics()) return;
        if (!p_.continuation) {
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

    void save(const Snapshot& to) { perLocalAtom(SaveAtoms{s_.particles(), to.xq.data(), to.v.data()}); }
    void restore(const Snapshot& from) { perLocalAtom(RestoreAtoms{s_.particles(), from.xq.data(), from.v.data()}); }

private:
    void runStep(StepWork work, int offset, int reportIndex) {
        interactions_.addForces(work);
        foldForces();
        if (p_.slabGeometry && p_.usesCoulombMesh()) addSlabForce(work);
        // The update shares out the forces of water sites itself, but that is too late for a frame.
        shareSiteForces(work.forces ? 0 : 1, work);

        const bool integrates = work.motion == Motion::Integrate;
        if (integrates && velocityVerlet()) finishVerletStep(work);
        if (work.hasFrame())
            device_.timed(Part::Frame, [&] { perAtom(CaptureFrame{s_.particles(), work, s_.frame.data()}); });
        if (integrates) integrate(work, offset);
        if (work.motion == Motion::ProjectForces) {
            move(ProjectForce{{1, 1}}, work.energy);
            sumOver(s_.homeCount, MeasureForces{s_.particles()}, sum::forceSquared);
        }
        close(work, offset, reportIndex);
        if (integrates) placeSites(1);
    }

    void integrate(StepWork work, int offset) {
        const bool langevin = p_.integrator == mdp::Integrator::Sd;
        if (work.thermostat || work.accelerateBox || (langevin && c_.annealingPoints.size() > 0))
            device_.timed(Part::Coupling, [&] { once(OpenStep{c_.controller(), work, offset}); });
        const float kick = velocityVerlet() ? dt_ / 2 : dt_;
        const LeapFrog leapFrog{{dt_, 1 / kick},
                                kick,
                                offset,
                                static_cast<float>((work.last ? farAway : p_.cutoff()) / p_.dt),
                                p_.mostConstraintFailures,
                                work.thermostat ? c_.baths.data() : nullptr,
                                work.accelerateBox ? c_.coupling.data() : nullptr};
        if (langevin) move(Langevin{leapFrog, c_.controller()}, work.energy);
        else move(leapFrog, work.energy);
    }

    /// Brings the velocities from half a step ago to now.
    void finishVerletStep(StepWork work) {
        if (!work.velocitiesCaughtUp) move(HalfKick{{dt_ / 2, 0}});
        if (!work.kinetic && !work.removeDrift) return;
        device_.timed(Part::Coupling, [&] {
            measureMotion(work);
            rescale(work);
        });
    }

    /// Everything after the move: sums, pressure, report, drift removal and the next box.
    void close(StepWork work, int offset, int reportIndex) {
        if (velocityVerlet()) work.kinetic = work.removeDrift = false;
        if (!work.energy && !work.kinetic && !work.removeDrift && !work.accelerateBox) return;
        device_.timed(Part::Coupling, [&] {
            if (work.kinetic || work.removeDrift) sumMotion();
            if (work.report)
                sumOver(static_cast<int>(s_.listedConstraints.size()),
                        SumConstraintError{s_.particles(), s_.listedConstraints.data()}, sum::constraintError);
            totalLedger({sum::virial, c_.ledger().width});
            once(CloseStep{c_.controller(), work, offset, c_.reports.data() + reportIndex,
                           c_.bathReports.data() + reportIndex * c_.baths.size()});
            rescale(work);
        });
    }

    template <class Rule> void move(const Rule& rule, bool sumVirial = false) {
        device_.timed(Part::Update, [&] {
            const Mobility<Rule> atoms{s_.particles(), rule};
            device_.forEachTeam({static_cast<int>(s_.networks.size()), s_.mostLinks},
                                SolveNetworks<Rule>{atoms, s_.networks.data(), s_.networkSolver(), s_.solved.data()},
                                c_.ledger(), sumVirial ? sum::virial : -1);
            const auto groups = static_cast<int>(s_.groups.size());
            sumOver(groups + static_cast<int>(s_.solved.size()),
                    MoveGroups<Rule>{atoms, groups, s_.groups.data(), s_.groupRecipe.data(), s_.recipes.data(),
                                     s_.solved.data()},
                    sum::virial, sumVirial);
        });
    }

    void sumMotion() {
        for (int group = 0; group < c_.motionGroupCount; ++group)
            sumOver(s_.homeCount, SumMotion{s_.particles(), group}, sum::kinetic(group));
    }

    /// Leaves the other sums in the ledger, where the constraint virial may still have to join them.
    void measureMotion(StepWork work) {
        sumMotion();
        totalLedger({sum::fixedCount, c_.ledger().width});
        once(TakeMotion{c_.controller(), work});
    }

    void rescale(StepWork work) {
        const bool followBox = work.scaleBox || work.accelerateBox;
        if (work.removeDrift || followBox)
            perAtom(Rescale{s_.particles(), c_.controller(), work.removeDrift, followBox});
    }

    void addSlabForce(StepWork work) {
        sumOver(s_.homeCount, SumDipole{s_.particles()}, sum::dipole);
        totalLedger({sum::dipole, sum::virial});
        const AddSlabForce slab{s_.particles(), c_.totals.data(), c_.model.nonbonded.law.coulombScale,
                                c_.model.atoms.totalCharge};
        sumOver(s_.homeCount, slab, sum::coulombMesh, work.energy);
    }

    void placeSites(int firstLevel) {
        for (int level = firstLevel; level < std::ssize(s_.share.sites.levels); ++level)
            device_.timed(Part::Sites,
                          [&] { device_.forEach(s_.share.sites.levels[level].size(), PlaceSites{siteLevel(level)}); });
    }

    void shareSiteForces(int firstLevel, StepWork work) {
        for (auto level = static_cast<int>(s_.share.sites.levels.size()) - 1; level >= firstLevel; --level)
            device_.timed(Part::Sites, [&] {
                sumOver(s_.share.sites.levels[level].size(), ShareSiteForces{siteLevel(level)}, sum::virial,
                        work.energy);
                foldForces();
            });
    }

    void foldForces() {
        if (c_.reproducible) device_.forEach(s_.slotCount, FoldForces{s_.particles()});
    }

    SiteLevel siteLevel(int level) const {
        return {s_.particles(), s_.sites.data() + s_.share.sites.levels[level].begin, s_.siteParents.data()};
    }

    void sortSavedAtoms() {
        const ColumnGrid grid = s_.grid();
        perLocalAtom(KeyAtoms{s_.particles(), grid, s_.saved.xq.data(), s_.keys.data(), s_.keyedAtoms.data()});
        device_.sortPairs(s_.keys, s_.keyedAtoms, s_.sortedKeys, s_.sortedAtoms,
                          grid.columnCount() * unsigned{ColumnGrid::heights});
        device_.forEach(grid.columnCount() + 1,
                        FindBinStarts{grid.sortedKeys, s_.localCount, ColumnGrid::heightBits, s_.columnStart.data()});
        device_.forEach(s_.slotCount, ClearSlots{s_.particles(), c_.model.nonbonded.typeCount - 1});
        perLocalAtom(FillSlots{s_.particles(), grid, s_.sortedAtoms.data(), s_.saved.xq.data(), s_.atomType.data()});
    }

    void totalLedger(Span columns) {
        device_.forEach(columns.size(), TotalLedger{c_.ledger(), columns.begin});
        interactions_.completeSums(columns);
    }
    bool velocityVerlet() const { return p_.integrator == mdp::Integrator::MdVv; }

    template <class Op> void once(const Op& op) { device_.forEach(1, op); }
    template <class Op> void perAtom(const Op& op) { device_.forEach(s_.homeCount, op); }
    template <class Op> void perLocalAtom(const Op& op) { device_.forEach(s_.localCount, op); }
    /// Adds what `op` returns to the ledger from `column` on, if that is `wanted`.
    template <class Op> void sumOver(int count, const Op& op, int column, bool wanted = true) {
        if (wanted) device_.sum(count, op, c_.ledger(), column);
        else device_.forEach(count, op);
    }

    Device& device_;
    const Storage<Device>& s_;
    const Commons<Device>& c_;
    Interactions& interactions_;
    const Parameters& p_;
    float dt_;
};

} // namespace mdmini
