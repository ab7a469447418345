// This file moves the rows of the ranks' patches (forces/pme/patch.h) to and from the ranks that have those slabs.
#pragma once

#include <set>

#include "atoms/atom_arrays.h"
#include "atoms/layout.h"
#include "atoms/send_lists.h"
#include "forces/pme/mesh_rows.h"
#include "forces/pme/patch.h"
#include "forces/pme/patch_planes.h"

namespace mdmini {

/// A patch is room like any other: a search flags it if it is too small, and no result depends on it. It serves all
/// meshes of a run, since they have the same size.
template <ComputeDevice Device> class PatchArrays {
public:
    PatchArrays(Device& device, const Model& model, const AtomArrays<Device>& atoms, const Decomposition& split,
                Transport& transport)
        : device_(device), atoms_(atoms), split_(split), transport_(transport),
          settings_(model.nonbonded.meshes.front()), moves_(model.input.parameters.isDynamics()) {}

    /// This follows every sort. The next one comes after `lifetime`, in ps.
    void measure(const int* leaderOf, double lifetime) const {
        constexpr double leastFlight = 0.5, speedUp = 1.3; // nm, and what collisions may add
        const auto flight = static_cast<float>(leastFlight + (moves_ ? speedUp * speedLimit_ * lifetime : 0));
        device_.forEach(size_.x + size_.y, FillWith{crossings_.data(), 0});
        device_.forEach(atoms_.home().items(), MeasurePatch{patch(), leaderOf, moves_ ? speedLimit_ : HUGE_VALF, flight,
                                                            crossings_.data(), fastest_.data()});
    }

    std::array<Span, 2> homes() const { return homes_; }

    /// `offset` is the step's place in its batch.
    void guard(int offset) const {
        if (const GuardPatch guard{patch(), offset}; !isWhole_) device_.forEach(guard.itemCount(), guard);
    }

    /// Makes room for the last measurement. This and the next two are collective, and graphs must have been dropped.
    void fit() {
        constexpr float margin = 1.3F;
        const int fastest = std::ranges::max(split_.ranks.gather(device_.download(fastest_).front()));
        speedLimit_ = std::max(speedLimit_, margin * std::bit_cast<float>(fastest));

        const std::vector<int> crossings = device_.download(crossings_);
        const std::span all(crossings);
        const PatchPlanes x(all.first(size_.x), settings_.order), y(all.last(size_.y), settings_.order);
        const std::vector<int> clearance = joined(PerRank<int>{x.clearance, y.clearance});
        device_.upload(clearance_, clearance);
        homes_ = {x.homes, y.homes};
        isWhole_ = std::ranges::min(clearance) > 0;
        PerRank<int> rows(split_.ranks.size());
        for (int rank = 0; rank < split_.ranks.size(); ++rank)
            for (const int plane : x.touched)
                if (rank != split_.ranks.index() && slabOf(rank).contains(plane))
                    for (const int row : y.touched) rows[rank].push_back(plane * size_.y + row);
        allocate(rows, split_.ranks.swapLists(rows));
    }

    /// Leaves the sum of all ranks' densities in this rank's slab.
    void sumDensity(float* mesh, int stride) const {
        copy(own_, mesh, stride, true);
        transport_.exchange(own_.message.data(), others_.message.data(), toSlabs_);
        device_.forEach(
            static_cast<int>(summed_.size()) * lanes,
            AddMeshRows{rowsOf(others_, mesh, stride), summed_.data(), split_.ranks.size(), places_.data()});
    }
    /// Fills this rank's patch from the slabs.
    void sharePotential(float* mesh, int stride) const {
        copy(others_, mesh, stride, true);
        transport_.exchange(others_.message.data(), own_.message.data(), toSlabs_.reversed());
        copy(own_, mesh, stride, false);
    }

private:
    static constexpr int lanes = MeshRows::lanesOn<Device>;

    /// These are some rows of the mesh, and room for their points.
    struct Rows {
        ArrayOn<Device, int> listed;
        ArrayOn<Device, float> message;
    };

    Span slabOf(int rank) const { return split_.layout.pmePart(settings_, rank).planes; }
    Patch patch() const { return {atoms_.particles(), size_, clearance_.data(), homes_}; }
    MeshRows rowsOf(const Rows& rows, float* mesh, int stride) const {
        return {mesh, rows.message.data(), size_.z, stride, lanes};
    }
    void copy(const Rows& rows, float* mesh, int stride, bool packs) const {
        device_.forEach(static_cast<int>(rows.listed.size()) * lanes,
                        CopyMeshRows{rowsOf(rows, mesh, stride), rows.listed.data(), packs});
    }

    void allocate(const PerRank<int>& sent, const PerRank<int>& received) {
        const auto make = [&](const std::vector<int>& rows) {
            return Rows{{device_, "rows of patches", rows}, {device_, "points of patches", rows.size() * size_.z}};
        };
        own_ = make(joined(sent));
        others_ = make(joined(received));
        toSlabs_ = Route::packed(sizesOf(sent), sizesOf(received), size_.z * sizeof(float));
        const std::vector<int> all = joined(received);
        const std::set distinct(all.begin(), all.end());
        const std::vector summed(distinct.begin(), distinct.end());
        std::vector<int> places(summed.size() * received.size(), -1);
        for (int rank = 0, place = 0; rank < std::ssize(received); ++rank)
            for (const int row : received[rank])
                places[(std::ranges::lower_bound(summed, row) - summed.begin()) * received.size() + rank] = place++;
        summed_ = {device_, "rows of patches", summed};
        places_ = {device_, "places of rows", places};
    }

    Device& device_;
    const AtomArrays<Device>& atoms_;
    const Decomposition& split_;
    Transport& transport_;
    PmeSettings settings_;
    IVec3 size_ = settings_.size;
    bool moves_, isWhole_ = false;
    std::array<Span, 2> homes_{};
    float speedLimit_ = 3; // nm/ps; No molecule of a warm liquid is faster.

    ArrayOn<Device, int> clearance_{device_, "patch", size_.x + size_.y},
        crossings_{device_, "patch", size_.x + size_.y};
    ArrayOn<Device, int> fastest_{device_, "patch", 1}, summed_, places_; // For the last two, see AddMeshRows.
    Rows own_, others_; // this rank's patch in the others' slabs, and their patches in its slab
    Route toSlabs_;
};

} // namespace mdmini
