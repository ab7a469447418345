// The Backend of one of several ranks. It runs the same Stepper as a single rank, on a Domain that is
// made again on the host whenever atoms have travelled too far for the halo.
#pragma once

#include "engine/collector.h"
#include "engine/domain_interactions.h"
#include "engine/pipeline.h"

namespace mdmini {

template <ComputeDevice Device> class DomainPipeline final : public Backend {
public:
    DomainPipeline(const BackendJob& job, const DeviceOptions& options, const Decomposition& split)
        : model_(job.model), ranks_(split.ranks), layout_(split.layout),
          margins_(model_, job.lists, Loops<Device>::haloSlack(layout_.domainWidth())),
          partitioner_(model_, ranks_, layout_, margins_, split.options.balances), device_(options),
          global_(device_, job, options.reproducible), arrays_(std::in_place, global_, Domain{}),
          interactions_(device_, *arrays_, ranks_, layout_, split.options.transport),
          stepper_(*arrays_, interactions_) {
        device_.recycleMemory();
        distribute(partitioner_.initialAtoms(), model_.input.box);
    }

    void makeCurrent() override { device_.makeCurrent(); }

    void run(const Batch& batch, Observer& observer) override {
        device_.beginBatch();
        if (batch.steps.front().search) search(batch.firstStep);
        stepper_.runBatch(batch);
        hasIntegrated_ = batch.steps.back().motion == Motion::Integrate;
        results_.send(device_, *arrays_, batch);
        Collector collector(ranks_, homeIndices(), observer);
        const Incident incident = earliestOfRanks(results_.await(device_));
        results_.deliver(collector, incident);
        requireSound(incident);
    }

    void drain(Observer& /*observer*/) override {}

    void prepareStart() override { stepper_.prepareStart(); }

    void resume(const State& state) override {
        std::vector<Migrant> atoms = homeAtoms();
        for (Migrant& m : atoms) m = {m.atom, state.x[m.atom], state.v[m.atom]};
        distribute(atoms, state.box);
        stepper_.resume(state, arrays_->domain.x, arrays_->domain.v);
    }

    State state() override {
        if (!isUnstable_) stepper_.saveState(); // A device knows only of its own incidents.
        State own = stepper_.savedState();
        Frame whole = collectFrame(ranks_, {0, 0, {}, own.x, own.v, {}}, homeIndices());
        own.x = std::move(whole.x);
        own.v = std::move(whole.v);
        return own;
    }

    DMat3 box() override { return global_.coupling.box(); }

    void replan(const ListPlan& plan) override {
        global_.replan(plan);
        hasNewPlan_ = true;
    }

    void setPositions(const Frame& frame) override {
        std::vector<Migrant> atoms = homeAtoms();
        for (Migrant& m : atoms) m.x = frame.x[m.atom];
        distribute(atoms, frame.box.as<double>());
    }

    void setProgress(std::int64_t step, const Lambdas& lambdas) override { global_.setProgress(step, lambdas); }

    void keepAsBest() override {
        best_ = homeAtoms();
        bestIsHome_ = true;
        bestSnapshot_ = arrays_->atoms.makeSnapshot();
        arrays_->atoms.save(bestSnapshot_);
    }

    void descend(float scale, const std::vector<Vec3>& direction) override {
        if (bestIsHome_) arrays_->atoms.restore(bestSnapshot_);
        else distribute(best_, model_.input.box);
        stepper_.descend(scale, direction);
    }

    Frame bestFrame() override {
        Frame frame;
        frame.box = model_.input.box.as<float>();
        std::vector<int> atoms;
        for (const Migrant& m : best_) {
            atoms.push_back(m.atom);
            frame.x.push_back(m.x);
            frame.f.push_back(m.v);
        }
        return collectFrame(ranks_, frame, atoms);
    }

    Timings& timings() override { return device_.timings(); }
    Load load() override {
        return {homeCount(), arrays_->atoms.localCount() - homeCount(), arrays_->pairs.countPairs(),
                global_.listOverflows};
    }

    std::vector<std::string> describe() const override {
        std::vector<std::string> lines{layout_.describe(), device_.describe(),
                                       fmt::format("Ranks exchange data by {}.", interactions_.describeTransport())};
        for (const PmeSettings& settings : model_.nonbonded.meshes) lines.push_back(describePme(settings));
        return lines;
    }

private:
    int homeCount() const { return arrays_->domain.homeCount; }
    std::span<const int> homeIndices() const { return std::span(arrays_->domain.globalIndex).first(homeCount()); }

    Incident earliestOfRanks(const Incident& own) {
        return std::ranges::max(ranks_.gather(own), {},
                                [](const Incident& i) { return std::tuple(i.earliness, i.trouble, i.worst); });
    }

    void requireSound(const Incident& incident) {
        isUnstable_ = incident.happened();
        mdmini::requireSound(incident, model_, global_.plan);
    }

    void search(std::int64_t step) {
        stepper_.prepareBox();
        const DMat3 box = global_.coupling.box();
        requireSound(earliestOfRanks(status().incident));
        // With -reprod the domains must follow from the state alone, or a restart would have others. The travel is
        // measured all the same, since that finds atoms that are lost.
        if (partitionHolds(box, step) && !global_.sums.exact && !hasNewPlan_) {
            interactions_.refreshHalo();
        } else {
            margins_ = Margins(model_, global_.plan, margins_.halo);
            hasNewPlan_ = false;
            distribute(homeAtoms(), box);
        }
        do {
            stepper_.search();
        } while (enlargeLists(global_, *arrays_, status()));
    }

    /// Tells whether the halo still has every atom that a list made now could need.
    bool partitionHolds(const DMat3& box, std::int64_t step) {
        device_.upload(farthest_, std::vector{0});
        device_.forEach(homeCount(), MeasureTravel{arrays_->atoms.particles(), origins_.data(), farthest_.data()});
        const double travel =
            std::ranges::max(ranks_.gather(std::bit_cast<float>(device_.download(farthest_).front())));
        if (travel >= farAway) requireFinitePositions(step);

        const DMat3 strain = invertBox(partitionBox_) * box - DMat3::identity();
        const double stretch = std::sqrt(norm2(strain.x) + norm2(strain.y) + norm2(strain.z));
        const bool sameLattice = stretch < 0.25; // and not one with a tilt reduced, in which travel means nothing
        if (hasIntegrated_ && layout_.pmeRanks().size() > 1 && sameLattice && travel > margins_.mesh)
            throw Error("By step {} an atom has travelled {:.2f} nm, beyond the {:.2f} nm that the slabs of the mesh "
                        "allow for. The system has probably blown up: minimise and equilibrate it further. If it is "
                        "sound, use -npme 1.",
                        step, travel, margins_.mesh);
        return 2 * travel + stretch * margins_.reach < margins_.halo;
    }

    void requireFinitePositions(std::int64_t step) {
        const std::vector<Migrant> atoms = homeAtoms();
        const auto lost = std::ranges::find_if(atoms, [](const Migrant& m) { return !(norm(m.x) < farAway / 2); });
        Incident own{};
        if (lost != atoms.end()) own.flag(Trouble::Runaway, step, 0, lost->atom, HUGE_VALF);
        requireSound(earliestOfRanks(own));
    }

    /// Collective. Replaces the domain by one made from every rank's `atoms`.
    void distribute(const std::vector<Migrant>& atoms, const DMat3& box) {
        const ProfilerRange range(nameOf(Part::Partition).range);
        const Stopwatch watch;
        const DMat3 cell = model_.input.parameters.cellOf(box);
        Partition partition = partitioner_.partition(atoms, cell, workPerAtom());
        const Mat3 inverse = Box::from(cell).inverse;
        std::vector<Vec3> origins(partition.domain.homeCount);
        for (std::size_t k = 0; k < origins.size(); ++k) origins[k] = partition.domain.x[k] * inverse;
        device_.forgetRecordings();
        origins_ = {device_, "positions at the partition", origins};
        partitionBox_ = box;
        bestIsHome_ = false;
        interactions_.follow(partition);
        arrays_.emplace(global_, std::move(partition.domain));
        device_.timings()[Part::Partition].add(watch.seconds());
        stepper_.adoptSavedPositions(box);
    }

    /// Returns the work in pairs. Before the first search there are none, and all atoms count alike.
    double workPerAtom() {
        constexpr double otherWork = 150; // the rest of the step costs about as much as this many pairs
        if (global_.sums.exact) return 1;
        return otherWork + static_cast<double>(arrays_->pairs.countPairs()) / std::max(homeCount(), 1);
    }

    std::vector<Migrant> homeAtoms() {
        arrays_->atoms.save(arrays_->atoms.saved());
        const std::vector<Float4> xq = device_.download(arrays_->atoms.saved().xq),
                                  v = device_.download(arrays_->atoms.saved().v);
        std::vector<Migrant> atoms(homeCount());
        for (std::size_t k = 0; k < atoms.size(); ++k)
            atoms[k] = {arrays_->domain.globalIndex[k], xq[k].xyz(), v[k].xyz()};
        return atoms;
    }

    Status status() { return device_.download(global_.status).front(); }

    const Model& model_;
    Ranks& ranks_;
    const Layout& layout_;
    Margins margins_;
    Partitioner partitioner_;

    Device device_;
    GlobalState<Device> global_;
    std::optional<DomainArrays<Device>> arrays_; // It is rebuilt in place, so references to it stay good.
    DomainInteractions<Device> interactions_;
    Stepper<Device> stepper_;
    BatchResults<Device> results_;

    ArrayOn<Device, Vec3> origins_;
    ArrayOn<Device, int> farthest_{device_, "farthest travel", 1};
    DMat3 partitionBox_{};
    bool hasIntegrated_ = false, isUnstable_ = false, hasNewPlan_ = false;

    // A minimiser's best state, with forces for velocities. The snapshot serves until atoms change ranks.
    std::vector<Migrant> best_;
    Snapshot<Device> bestSnapshot_;
    bool bestIsHome_ = false;
};

/// Returns the back end for any number of ranks.
template <ComputeDevice Device>
std::unique_ptr<Backend> makePipeline(const BackendJob& job, const DeviceOptions& options) {
    if (job.decomposition == nullptr) return std::make_unique<Pipeline<Device>>(job, options);
    return std::make_unique<DomainPipeline<Device>>(job, options, *job.decomposition);
}

} // namespace mdmini
