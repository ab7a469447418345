// This file has the exchanges that make one PME mesh out of those of several ranks.
//
// Each rank spreads its home atoms onto a whole mesh of its own, and gathers from one, so it does not matter where they
// fly. Each adds up a slab of all ranks' densities. Then it either sends that to all, and all solve the whole mesh; or
// the slabs are transformed along y and z, transposed, solved along x and transposed back, and the potential goes to
// all.
#pragma once

#include "atoms/layout.h"
#include "comm/rank_sums.h"
#include "forces/pme/reorder_modes.h"

namespace mdmini {

/// Its methods are collective, and come in the order given here. `Pme` is a CpuPme or a GpuPme. It serves all meshes of
/// a run, since they have the same size.
template <ComputeDevice Device, class Pme> class SharedMesh {
public:
    SharedMesh(Device& device, const Decomposition& split, Transport& transport, const Pme& mesh, bool isRepeated)
        : device_(device), transport_(transport), isRepeated_(isRepeated),
          hasSlabs_(!isRepeated && split.layout.pmeRanks().size() > 1), rankCount_(split.ranks.size()),
          own_(split.layout.pmePart(mesh.part().settings, split.ranks.index())),
          ownPoints_(own_.planes.size() * mesh.planePoints()),
          densities_(device, "other ranks' densities", rankCount_ * std::size_t(ownPoints_)) {
        const std::size_t planeBytes = mesh.planePoints() * sizeof(float);
        const auto messageOf = [&](const PmePart& part) {
            return Route::Message{part.planes.begin * planeBytes, part.planes.size() * planeBytes};
        };
        toSlabs_.received = Route::toAll(rankCount_, messageOf(own_).size).received;
        std::vector<int> sent, received;
        std::vector<Span> rowsWith;
        for (int rank = 0; rank < rankCount_; ++rank) {
            const PmePart other = split.layout.pmePart(own_.settings, rank);
            const bool isOwn = rank == split.ranks.index();
            toSlabs_.sent.push_back(messageOf(other));
            toAll_.sent.push_back(isOwn ? Route::Message{} : messageOf(own_));
            toAll_.received.push_back(isOwn ? Route::Message{} : messageOf(other));
            sent.push_back(own_.planes.size() * other.rows.size() * own_.depth());
            received.push_back(other.planes.size() * own_.rows.size() * own_.depth());
            rowsWith.insert(rowsWith.end(), other.rows.size(), other.rows);
        }
        if (!hasSlabs_) return;
        transpose_ = Route::packed(sent, received, sizeof(Complex));
        rowsWith_ = {device_, "mesh rows", rowsWith};
        packedModes_ = {device_, "modes to send", own_.planeModeCount()};
    }

    void sumDensity(Pme& mesh) const {
        transport_.exchange(mesh.density(), densities_.data(), toSlabs_);
        float* slab = mesh.density() + own_.planes.begin * mesh.planePoints();
        device_.forEach(ownPoints_, AddRows<float>{densities_.data(), rankCount_, ownPoints_, slab});
        if (isRepeated_) transport_.exchange(mesh.density(), mesh.density(), toAll_);
    }

    void planesToLines(Pme& mesh) const {
        if (!hasSlabs_) return;
        reorder(mesh, true);
        transport_.exchange(packedModes_.data(), mesh.modes(), transpose_);
    }

    void linesToPlanes(Pme& mesh) const {
        if (!hasSlabs_) return;
        transport_.exchange(mesh.modes(), packedModes_.data(), transpose_.reversed());
        reorder(mesh, false);
    }

    void sharePotential(Pme& mesh) const {
        if (!isRepeated_) transport_.exchange(mesh.potential(), mesh.potential(), toAll_);
    }

private:
    void reorder(Pme& mesh, bool packs) const {
        device_.forEach(own_.planeModeCount(),
                        ReorderModes{mesh.planeModes(), packedModes_.data(), own_.planes.size(), own_.settings.size.y,
                                     own_.depth(), rowsWith_.data(), packs});
    }

    Device& device_;
    Transport& transport_;
    bool isRepeated_, hasSlabs_;
    int rankCount_;
    PmePart own_;
    int ownPoints_;
    ArrayOn<Device, float> densities_;
    Route toSlabs_, toAll_, transpose_;
    ArrayOn<Device, Span> rowsWith_;
    ArrayOn<Device, Complex> packedModes_;
};

} // namespace mdmini
