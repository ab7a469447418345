// The per-atom arrays of a domain, and the sort that gives the atoms their slots.
#pragma once

#include <bit>

#include "atoms/clusters.h"
#include "atoms/selection.h"
#include "atoms/snapshot.h"
#include "model/model.h"

namespace mdmini {

/// Returns columns that are as wide as a cube of one cluster's atoms.
inline ColumnGrid chooseColumns(const DMat3& box, double density, bool hasHalo) {
    constexpr double mostPerAxis = 1000; // Zone, column and height must fit a 32-bit key.
    const double edge = std::cbrt(clusterSize / density);
    const auto along = [&](double length) {
        return static_cast<int>(std::clamp(std::round(length / edge), 1.0, mostPerAxis));
    };
    return {along(box.x.x), along(box.y.y), hasHalo ? 2 : 1, {}, nullptr};
}

inline std::vector<Float4> packAll(const std::vector<Vec3>& vectors, const std::vector<float>& extras) {
    std::vector<Float4> packed(vectors.size());
    std::ranges::transform(vectors, extras, packed.begin(), [](Vec3 v, float w) { return pack(v, w); });
    return packed;
}

template <ComputeDevice Device> class AtomArrays {
public:
    /// The last three arguments point into the device's memory, and become part of `particles()`.
    AtomArrays(Device& device, const Model& model, bool exactForces, Cell* cell, Status* status,
               const std::int64_t* batchStart)
        : device_(device), model_(model), exactForces_(exactForces), cell_(cell), status_(status),
          batchStart_(batchStart) {}

    const Selection<Device>& home() const { return home_; }
    const Selection<Device>& halo() const { return halo_; }
    int slotCount() const { return slots_->count; }
    int homeSlots() const { return columns_.slotCount(1, home_.items().room); }

    Particles particles() const {
        return {.home = home_.items(),
                .homeSlots = homeSlots(),
                .xq = slots_->xq.data(),
                .f = slots_->f.data(),
                .exactF = slots_->exactF.data(),
                .type = slots_->type.data(),
                .atomOf = slots_->atomOf.data(),
                .slotOf = slotOf_.data(),
                .v = v_.data(),
                .mass = mass_.data(),
                .traits = traits_.data(),
                .anyFrozen = model_.atoms.anyFrozen,
                .cell = cell_,
                .status = status_,
                .batchStart = batchStart_};
    }
    /// Only slow growth writes to the masses.
    float* masses() const { return mass_.data(); }
    ColumnGrid grid() const {
        ColumnGrid filled = columns_;
        filled.sortedKeys = slots_->sortedKeys.data();
        filled.bins = slots_->bins.view();
        return filled;
    }

    /// Makes room for the atoms that were last selected, and has these as the saved ones. All slots are lost, and
    /// graphs must have been dropped.
    void fit(const HeldAtoms& saved) {
        home_.fit(static_cast<int>(saved.atoms.size()));
        halo_.fit();
        const int room = home_.items().room + halo_.items().room;
        slots_.emplace(device_, room, columns_, exactForces_);
        saved_ = makeSnapshot();
        saved_.upload(saved);
    }

    /// Returns the home atoms as they were at the last search, before any changed ranks.
    const Snapshot<Device>& saved() const { return saved_; }
    Snapshot<Device> makeSnapshot() const { return {device_, home_.items()}; }
    void save(const Snapshot<Device>& to) const {
        device_.forEach(std::max(home_.items().room, 1), SaveAtoms{particles(), to.view()});
    }
    /// The home atoms must still be those of the snapshot.
    void restore(const Snapshot<Device>& from) const {
        device_.forEach(home_.items().places(), RestoreAtoms{particles(), from.view()});
    }

    /// Wraps positions into the box, sorts them into clusters, and makes them the current ones. They are those of the
    /// home and halo atoms; see Unsorted.
    void sort(Float4* xq, const int* placeOf) const {
        const Unsorted unsorted{home_.items(), halo_.items(), xq, placeOf};
        const ColumnGrid columns = grid();
        const int room = slots_->bins.itemCount();
        device_.forEach(room, KeyAtoms{particles(), columns, unsorted});
        slots_->bins.fill();
        device_.forEach(slotCount(), ClearSlots{particles(), model_.nonbonded.typeCount - 1});
        device_.forEach(room, FillSlots{particles(), columns, unsorted, atomType_.data()});
    }

    /// With -reprod, moves the forces that were added in fixed point into the force array.
    void foldForces() const {
        if (exactForces_) device_.forEach(homeSlots(), FoldForces{particles()});
    }

private:
    template <class T> using Array = ArrayOn<Device, T>;

    /// These arrays follow the size of the domain.
    struct Slots {
        Slots(Device& device, int room, const ColumnGrid& columns, bool exactForces)
            : count(columns.slotCount(columns.zones, room)), xq(device, "positions", count), f(device, "forces", count),
              exactF(device, "exact forces", exactForces ? count : 0), type(device, "slot types", count),
              atomOf(device, "slot atoms", count), sortedKeys(device, "sorted keys", room),
              bins(makeBins(device, room, columns.columnCount())) {}

        int count;
        Array<Float4> xq, f;
        Array<ExactForce> exactF;
        Array<int> type, atomOf;
        Array<unsigned> sortedKeys;
        BinArrays<Device> bins;
    };

    /// Cuts the columns into bins of one or two atoms each, on average.
    static BinArrays<Device> makeBins(Device& device, int room, int columnCount) {
        const unsigned perColumn = std::bit_floor<unsigned>(std::clamp(room / columnCount, 1, ColumnGrid::heights));
        return {device, room, columnCount * static_cast<int>(perColumn),
                static_cast<unsigned>(ColumnGrid::heightBits - std::countr_zero(perColumn))};
    }

    Device& device_;
    const Model& model_;
    bool exactForces_;
    Cell* cell_;
    Status* status_;
    const std::int64_t* batchStart_;
    ColumnGrid columns_ = chooseColumns(model_.input.box, model_.startDensity, model_.hasDomains);
    Selection<Device> home_{device_, model_.hasDomains, model_.atoms.mass.size()};
    Selection<Device> halo_{device_, model_.hasDomains, model_.hasDomains ? model_.atoms.mass.size() : 0};
    std::optional<Slots> slots_;
    Snapshot<Device> saved_;

    // These are in atom order.
    Array<int> slotOf_{device_, "atom slots", model_.atoms.size()},
        atomType_{device_, "atom types", model_.atoms.plainTypes(model_.nonbonded.typeCount - 1)};
    Array<Float4> v_{device_, "velocities", packAll(model_.input.v, model_.atoms.inverseMass)};
    Array<float> mass_{device_, "masses", model_.atoms.mass};
    Array<AtomTraits> traits_{device_, "atom groups", model_.atoms.traits};
};

} // namespace mdmini
