// The per-atom arrays of a domain, and the sort that gives the atoms their slots.
#pragma once

#include "atoms/clusters.h"
#include "atoms/copies.h"
#include "device/device.h"
#include "model/domain.h"

namespace mdmini {

/// Returns columns that are as wide as a cube of one cluster's atoms.
inline ColumnGrid chooseColumns(const DMat3& box, double density, bool hasHalo) {
    constexpr double mostPerAxis = 1000; // Zone, column and height must fit a 32-bit key.
    const double edge = std::cbrt(clusterSize / density);
    const auto along = [&](double length) {
        return static_cast<int>(std::clamp(std::round(length / edge), 1.0, mostPerAxis));
    };
    return {along(box.x.x), along(box.y.y), hasHalo ? 2 : 1, nullptr, nullptr};
}

inline std::vector<Float4> packAll(const std::vector<Vec3>& vectors, const std::vector<float>& extras) {
    std::vector<Float4> packed(vectors.size());
    std::ranges::transform(vectors, extras, packed.begin(), [](Vec3 v, float w) { return pack(v, w); });
    return packed;
}

/// A copy of positions and velocities, in atom order.
template <ComputeDevice Device> struct Snapshot { ArrayOn<Device, Float4> xq, v; };

template <ComputeDevice Device> class AtomArrays {
public:
    /// The last three arguments point into the device's memory, and become part of `particles()`.
    AtomArrays(Device& device, const Model& model, const Domain& domain, bool exactForces, Cell* cell, Status* status,
               const std::int64_t* batchStart)
        : device_(device), model_(model), domain_(domain), exactForces_(exactForces), cell_(cell), status_(status),
          batchStart_(batchStart) {}

    int homeCount() const { return domain_.homeCount; }
    /// The local atoms are the home atoms and then the halo.
    int localCount() const { return domain_.atoms.size(); }
    int slotCount() const { return slotCount_; }

    Particles particles() const {
        return {.count = homeCount(),
                .xq = xq_.data(),
                .f = f_.data(),
                .exactF = exactForces_ ? exactF_.data() : nullptr,
                .type = slotType_.data(),
                .atomOf = atomOf_.data(),
                .slotOf = slotOf_.data(),
                .v = v_.data(),
                .mass = mass_.data(),
                .traits = traits_.data(),
                .globalIndex = domain_.globalIndex.empty() ? nullptr : globalIndex_.data(),
                .anyFrozen = model_.atoms.anyFrozen,
                .cell = cell_,
                .status = status_,
                .batchStart = batchStart_};
    }
    /// Only slow growth writes to the masses.
    float* masses() const { return mass_.data(); }
    ColumnGrid grid() const {
        ColumnGrid filled = columns_;
        filled.sortedKeys = sortedKeys_.data();
        filled.columnStart = columnStart_.data();
        return filled;
    }

    /// Returns the atoms as they were at the last search.
    const Snapshot<Device>& saved() const { return saved_; }
    Snapshot<Device> makeSnapshot() const {
        return {{device_, "copied positions", localCount()}, {device_, "copied velocities", localCount()}};
    }
    void save(const Snapshot<Device>& to) const {
        device_.forEach(localCount(), SaveAtoms{particles(), to.xq.data(), to.v.data()});
    }
    void restore(const Snapshot<Device>& from) const {
        device_.forEach(localCount(), RestoreAtoms{particles(), from.xq.data(), from.v.data()});
    }

    /// Wraps the saved positions into the box, sorts them into clusters, and makes them the current ones.
    void sortSavedAtoms() const {
        const ColumnGrid columns = grid();
        device_.forEach(localCount(),
                        KeyAtoms{particles(), columns, saved_.xq.data(), keys_.data(), keyedAtoms_.data()});
        device_.sortPairs(keys_, keyedAtoms_, sortedKeys_, sortedAtoms_,
                          columns.columnCount() * unsigned{ColumnGrid::heights});
        device_.forEach(columns.columnCount() + 1,
                        FindBinStarts{columns.sortedKeys, localCount(), ColumnGrid::heightBits, columnStart_.data()});
        device_.forEach(slotCount_, ClearSlots{particles(), model_.nonbonded.typeCount - 1});
        device_.forEach(localCount(),
                        FillSlots{particles(), columns, sortedAtoms_.data(), saved_.xq.data(), atomType_.data()});
    }

    /// With -reprod, moves the forces that were added in fixed point into the force array.
    void foldForces() const {
        if (exactForces_) device_.forEach(slotCount_, FoldForces{particles()});
    }

private:
    template <class T> using Array = ArrayOn<Device, T>;

    Device& device_;
    const Model& model_;
    const Domain& domain_;
    bool exactForces_;
    Cell* cell_;
    Status* status_;
    const std::int64_t* batchStart_;
    ColumnGrid columns_ = chooseColumns(model_.input.box, model_.startDensity, domain_.hasHalo);
    int slotCount_ = columns_.slotCount(localCount());

    // These are in slot order.
    Array<Float4> xq_{device_, "positions", slotCount_}, f_{device_, "forces", slotCount_};
    Array<ExactForce> exactF_{device_, "exact forces", exactForces_ ? slotCount_ : 0};
    Array<int> slotType_{device_, "slot types", slotCount_}, atomOf_{device_, "slot atoms", slotCount_};

    // These are in atom order.
    Array<int> slotOf_{device_, "atom slots", localCount()},
        atomType_{device_, "atom types", domain_.atoms.plainTypes(model_.nonbonded.typeCount - 1)};
    Array<int> globalIndex_{device_, "atom numbers", domain_.globalIndex};
    Array<Float4> v_{device_, "velocities", packAll(domain_.v, domain_.atoms.inverseMass)};
    Array<float> mass_{device_, "masses", domain_.atoms.mass};
    Array<AtomTraits> traits_{device_, "atom groups", domain_.atoms.traits};
    Snapshot<Device> saved_{{device_, "saved positions", packAll(domain_.x, domain_.atoms.plainCharges())},
                            {device_, "saved velocities", localCount()}};

    // These serve the sort.
    Array<unsigned> keys_{device_, "sort keys", localCount()}, sortedKeys_{device_, "sorted keys", localCount()};
    Array<int> keyedAtoms_{device_, "keyed atoms", localCount()}, sortedAtoms_{device_, "sorted atoms", localCount()};
    Array<int> columnStart_{device_, "column starts", columns_.columnCount() + 1};
};

} // namespace mdmini
