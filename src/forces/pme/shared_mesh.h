// This file has the exchanges that make one PME mesh out of those of several ranks.
//
// Each rank spreads its home atoms onto a mesh of its own, gathers from one, and adds up a slab of all ranks'
// densities. A small mesh on GPUs travels whole, and every rank then solves all of it. Of any other, only the ranks'
// patches travel, and the slabs are transformed along y and z, transposed, solved along x and transposed back.
#pragma once

#include "comm/add_rows.h"
#include "forces/pme/patch_arrays.h"

namespace mdmini {

/// Its methods are collective, and come in the order given here. `Pme` is a CpuPme or a GpuPme. It serves all meshes of
/// a run, since they have the same size.
template <ComputeDevice Device, class Pme> class SharedMesh {
public:
    /// Without `patches`, the mesh travels whole.
    SharedMesh(Device& device, const Decomposition& split, Transport& transport, const Pme& mesh,
               const PatchArrays<Device>* patches)
        : device_(device), transport_(transport), patches_(patches),
          hasSlabs_(patches != nullptr && split.layout.pmeRanks().size() > 1),
          own_(split.layout.pmePart(mesh.part().settings, split.ranks.index())), planePoints_(mesh.planePoints()) {
        std::vector<PmePart> parts(split.ranks.size());
        for (int rank = 0; rank < split.ranks.size(); ++rank) parts[rank] = split.layout.pmePart(own_.settings, rank);
        // Two ranks send no more if each adds up the whole mesh, and that takes one exchange.
        if (patches == nullptr && parts.size() == 2) parts[0] = parts[1] = own_ = PmePart::whole(own_.settings);
        if (patches == nullptr) planWhole(parts, split.ranks.index());
        if (hasSlabs_) planTranspose(parts);
    }

    void sumDensity(Pme& mesh) const {
        if (patches_ != nullptr) return patches_->sumDensity(mesh.density(), rowStride());
        transport_.exchange(mesh.density(), densities_.data(), toSlabs_);
        const int points = own_.planes.size() * planePoints_;
        device_.forEach(points, AddRows<float>{densities_.data(), static_cast<int>(toSlabs_.sent.size()), points,
                                               mesh.density() + own_.planes.begin * planePoints_});
        if (!own_.isWhole()) transport_.exchange(mesh.density(), mesh.density(), toAll_);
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
        if (patches_ != nullptr) patches_->sharePotential(mesh.potential(), rowStride());
    }

private:
    int rowStride() const { return planePoints_ / own_.settings.size.y; }

    void planWhole(const std::vector<PmePart>& parts, int self) {
        const auto messageOf = [bytes = planePoints_ * sizeof(float)](const PmePart& part) {
            return Route::Message{part.planes.begin * bytes, part.planes.size() * bytes};
        };
        toSlabs_.received = Route::toAll(static_cast<int>(parts.size()), messageOf(own_).size).received;
        for (const PmePart& part : parts) toSlabs_.sent.push_back(messageOf(part));
        densities_ = {device_, "other ranks' densities", parts.size() * own_.planes.size() * planePoints_};
        if (own_.isWhole()) return;
        toAll_ = {std::vector(parts.size(), messageOf(own_)), toSlabs_.sent};
        toAll_.sent[self] = toAll_.received[self] = {};
    }

    /// Modes lie as [x][y][z] in a slab, and travel as [rank][x][y][z].
    void planTranspose(const std::vector<PmePart>& parts) {
        std::vector<int> sent, received, rows;
        for (const PmePart& other : parts) {
            sent.push_back(own_.planes.size() * other.rows.size());
            received.push_back(other.planes.size() * own_.rows.size());
            for (int x = 0; x < own_.planes.size(); ++x)
                for (int y = other.rows.begin; y < other.rows.end; ++y) rows.push_back(x * own_.settings.size.y + y);
        }
        transpose_ = Route::packed(sent, received, own_.depth() * sizeof(Complex));
        rowsToSend_ = {device_, "mesh rows", rows};
        packedModes_ = {device_, "modes to send", 2 * own_.planeModeCount()};
    }

    void reorder(Pme& mesh, bool packs) const {
        const int length = 2 * own_.depth();
        const MeshRows rows{reinterpret_cast<float*>(mesh.planeModes()), packedModes_.data(), length, length,
                            MeshRows::lanesOn<Device>};
        device_.forEach(static_cast<int>(rowsToSend_.size()) * rows.lanes,
                        CopyMeshRows{rows, rowsToSend_.data(), packs});
    }

    Device& device_;
    Transport& transport_;
    const PatchArrays<Device>* patches_;
    bool hasSlabs_;
    PmePart own_;
    int planePoints_;
    ArrayOn<Device, float> densities_, packedModes_;
    Route toSlabs_, toAll_, transpose_;
    ArrayOn<Device, int> rowsToSend_;
};

} // namespace mdmini
