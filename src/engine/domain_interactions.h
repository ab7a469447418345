// The forces of a step on one of several ranks.
//
// A rank computes the whole short-range force on its home atoms, so a pair or bonded term across a boundary is
// computed on both sides. That costs a little arithmetic, and saves sending forces back on every step.
// Charges go to the slabs of the mesh that they may touch, and each slab returns its part of their force.
#pragma once

#include "atoms/partitioner.h"
#include "atoms/transfers.h"
#include "engine/interactions.h"
#include "hardware/profiler.h"

namespace mdmini {

template <ComputeDevice Device> class DomainInteractions final : public Interactions {
public:
    /// `arrays` may be rebuilt in place, after which `follow` must be called.
    DomainInteractions(Device& device, const DomainArrays<Device>& arrays, Ranks& ranks, const Layout& layout,
                       Transport transport)
        : device_(device), arrays_(arrays), ranks_(ranks),
          shortRange_(device, arrays.pairs, arrays.bonded, arrays.global.sums.view()),
          transport_(device, ranks, transport), passes_(arrays.global.model.nonbonded.passes),
          hasSlabs_(layout.pmeRanks().size() > 1) {
        const std::vector<PmeSettings>& all = arrays.global.model.nonbonded.meshes;
        if (layout.pmeRanks().contains(ranks.index()))
            for (const MeshPass pass : passes_)
                meshes_.emplace_back(device, layout.pmePart(all[pass.mesh], ranks.index()),
                                     arrays.global.model.nonbonded.ewald);
        if (hasSlabs_) planTranspose(layout, all.front());
    }

    void follow(const Partition& partition) {
        halo_ = ExchangeBuffers(device_, partition.halo);
        mesh_ = ExchangeBuffers(device_, partition.mesh);
        pmeKeys_ = {device_, "mesh atom keys", partition.pmeKeys};
        pmeForces_ = {device_, "mesh atom forces", pmeKeys_.size()};
    }

    /// Brings the halo's positions up to date outside a step.
    void refreshHalo() {
        pack(halo_);
        receiveHalo();
    }

    void search() override {
        for (const Zone zone : {Zone::Home, Zone::Halo}) shortRange_.search(zone, [] {});
        arrays_.perturbed.search();
        meshNeedsSorting_ = true; // Its atoms arrive with the next step.
    }

    void addForces(StepWork work) override {
        const bool needsMesh = !passes_.empty() && isNeeded(passes_.front(), work);
        pack(halo_);
        if (needsMesh) pack(mesh_);
        // A GPU works on the home pairs while the host exchanges. A CPU would only keep the other ranks waiting.
        shortRange_.fork();
        if (Device::queues) shortRange_.addPairs(Zone::Home, work);
        receiveHalo();
        if (needsMesh) exchange(mesh_.sent.data(), mesh_.received.data(), mesh_.route);
        shortRange_.fork();
        if (!Device::queues) shortRange_.addPairs(Zone::Home, work);
        shortRange_.addBonded(work);
        shortRange_.addPairs(Zone::Halo, work);
        if (needsMesh) addLongRange(work);
        arrays_.addPerturbedForces(work);
        shortRange_.join();
    }

    void completeSums(Span columns) override {
        std::vector<double> totals = device_.download(arrays_.global.sums.totals);
        ranks_.sum(std::span(totals).subspan(columns.begin, columns.size()));
        device_.upload(arrays_.global.sums.totals, totals);
    }

    std::string describeTransport() const { return transport_.describe(); }

private:
    template <class T> using Array = ArrayOn<Device, T>;

    /// A SendList on the device.
    struct ExchangeBuffers {
        ExchangeBuffers() = default;
        ExchangeBuffers(Device& device, const SendList& list)
            : route(list.route), atoms(device, "atoms to send", list.atoms),
              sent(device, "positions to send", atoms.size()),
              received(device, "positions received", route.receiveStart.back() / sizeof(Float4)) {}

        Route route;
        Array<int> atoms;
        Array<Float4> sent, received;
    };

    template <class T> static int countOf(const Array<T>& array) { return static_cast<int>(array.size()); }

    void pack(const ExchangeBuffers& buffers) {
        device_.forEach(countOf(buffers.atoms),
                        PackPositions{arrays_.atoms.particles(), buffers.atoms.data(), buffers.sent.data()});
    }
    void exchange(const void* sent, void* received, const Route& route) {
        const ProfilerRange range("exchange");
        transport_.exchange(sent, received, route);
    }

    void receiveHalo() {
        exchange(halo_.sent.data(), halo_.received.data(), halo_.route);
        device_.forEach(countOf(halo_.received), UnpackHalo{arrays_.atoms.particles(), halo_.received.data()});
    }

    void addLongRange(StepWork work) {
        PmeAtoms source{.count = countOf(pmeKeys_),
                        .xq = mesh_.received.data(),
                        .f = pmeForces_.data(),
                        .key = pmeKeys_.data(),
                        .amounts = nullptr,
                        .cell = arrays_.atoms.particles().cell};
        device_.forEach(source.count, ClearForces{source.f});
        for (int k = 0; k < std::ssize(meshes_); ++k) {
            auto& mesh = meshes_[k];
            source.amounts = arrays_.global.meshAmounts(k);
            if (meshNeedsSorting_) mesh.followSort(source);
            runMeshPass(
                arrays_.global, passes_[k], work, mesh, source, [&] { planesToLines(mesh); },
                [&] { linesToPlanes(mesh); });
        }
        meshNeedsSorting_ = false;
        // Exchanges are collective, so a rank without a slab joins in with nothing.
        const auto needed = std::ranges::count_if(passes_, [&](MeshPass pass) { return isNeeded(pass, work); });
        for (int k = 0; hasSlabs_ && meshes_.empty() && k < 2 * needed; ++k) exchange(nullptr, nullptr, transpose_);

        exchange(source.f, mesh_.sent.data(), mesh_.route.reversed());
        device_.forEach(countOf(mesh_.atoms),
                        AddReturnedForces{arrays_.slow.particles(), mesh_.atoms.data(), mesh_.sent.data()});
    }

    void planTranspose(const Layout& layout, const PmeSettings& settings) {
        const PmePart own = layout.pmePart(settings, ranks_.index());
        std::vector<int> sent, received;
        std::vector<Span> rowsWith;
        for (int rank = 0; rank < ranks_.size(); ++rank) {
            const PmePart other = layout.pmePart(settings, rank);
            sent.push_back(own.planes.size() * other.rows.size() * own.depth());
            received.push_back(other.planes.size() * own.rows.size() * own.depth());
            rowsWith.insert(rowsWith.end(), other.rows.size(), other.rows);
        }
        transpose_ = {sent, received, sizeof(Complex)};
        rowsWith_ = {device_, "mesh rows", rowsWith};
        packedModes_ = {device_, "modes to send", own.planeModeCount()};
    }

    void reorder(typename Loops<Device>::Pme& mesh, bool packs) {
        const PmePart& part = mesh.part();
        device_.forEach(part.planeModeCount(),
                        ReorderModes{mesh.planeModes(), packedModes_.data(), part.planes.size(), part.settings.size.y,
                                     part.depth(), rowsWith_.data(), packs});
    }

    void planesToLines(typename Loops<Device>::Pme& mesh) {
        if (!hasSlabs_) return;
        reorder(mesh, true);
        exchange(packedModes_.data(), mesh.modes(), transpose_);
    }

    void linesToPlanes(typename Loops<Device>::Pme& mesh) {
        if (!hasSlabs_) return;
        exchange(mesh.modes(), packedModes_.data(), transpose_.reversed());
        reorder(mesh, false);
    }

    Device& device_;
    const DomainArrays<Device>& arrays_;
    Ranks& ranks_;
    typename Loops<Device>::ShortRange shortRange_;
    typename Loops<Device>::Transport transport_;
    ExchangeBuffers halo_, mesh_;

    const std::vector<MeshPass>& passes_;
    bool hasSlabs_;
    std::vector<typename Loops<Device>::Pme> meshes_; // this rank's part of each pass, if any
    Array<int> pmeKeys_;
    Array<Float4> pmeForces_;
    bool meshNeedsSorting_ = true;
    Route transpose_;
    Array<Span> rowsWith_;
    Array<Complex> packedModes_;
};

} // namespace mdmini
