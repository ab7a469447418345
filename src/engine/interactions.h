// The forces of a step. A device brings two classes for the loops whose best form differs between CPU and
// GPU: `ShortRange` for lists, pairs and bonded terms, and `Mesh`.
#pragma once

#include "device/timings.h"
#include "engine/domain_arrays.h"

namespace mdmini {

/// All that a Stepper needs of other atoms, which may be on other ranks.
class Interactions {
public:
    virtual ~Interactions() = default;

    /// The atoms have new slots.
    virtual void followSort() = 0;
    virtual void search() = 0;
    /// Adds every force term to the force array, and on an energy step their energies and virial to the ledger.
    virtual void addForces(StepWork work) = 0;
    /// Makes these totals of the ledger those of the whole system.
    virtual void completeSums(Span columns) = 0;
};

/// `forward` and `back` finish and start the transforms of a mesh that is spread over ranks.
template <class Device, class Forward, class Back>
void addMeshForces(Device& device, typename Device::Mesh& mesh, const MeshSource& source, const Ledger* ledger,
                   Forward forward, Back back) {
    device.timed(Part::Spread, [&] { mesh.spread(source); });
    device.timed(Part::Fft, [&] { mesh.transformForward(); });
    forward();
    device.timed(Part::Solve, [&] { mesh.solve(source, ledger); });
    back();
    device.timed(Part::Fft, [&] { mesh.transformBack(); });
    device.timed(Part::Gather, [&] { mesh.gather(source); });
}

/// For a rank that has every atom.
template <class Device> class WholeInteractions final : public Interactions {
public:
    WholeInteractions(Device& device, const Storage<Device>& storage)
        : device_(device), s_(storage), shortRange_(device, storage) {
        const NonbondedModel& nonbonded = storage.common.model.nonbonded;
        for (MeshLaw law : nonbonded.meshes) {
            law.size = meshes_.empty() ? device.chooseMeshSize(law) : meshes_.front().part().law.size;
            meshes_.emplace_back(device, MeshPart::whole(law));
        }
    }

    void followSort() override {
        for (auto& mesh : meshes_) mesh.followSort(s_.meshSource());
    }

    void search() override { shortRange_.search(Zone::Home); }

    void addForces(StepWork work) override {
        const Ledger ledger = s_.common.ledger();
        shortRange_.fork();
        for (auto& mesh : meshes_)
            addMeshForces(
                device_, mesh, s_.meshSource(), work.energy ? &ledger : nullptr, [] {}, [] {});
        shortRange_.addBonded(work);
        shortRange_.addPairs(Zone::Home, work);
        shortRange_.join();
    }

    void completeSums(Span /*columns*/) override {}

    std::vector<std::string> describe() const {
        std::vector<std::string> lines{device_.describe()};
        for (const auto& mesh : meshes_) lines.push_back(describeMesh(mesh.part().law));
        const IVec3 asked = s_.common.model.input.parameters.fourierSize;
        if (const IVec3 size = meshes_.empty() ? asked : meshes_.front().part().law.size; size != asked)
            lines.push_back(fmt::format("That mesh is finer than the input's {} x {} x {} and was timed to be quicker; "
                                        "-notunepme keeps the input's, and -pmegrid {} {} {} repeats this choice.",
                                        asked.x, asked.y, asked.z, size.x, size.y, size.z));
        return lines;
    }

private:
    Device& device_;
    const Storage<Device>& s_;
    typename Device::ShortRange shortRange_;
    std::vector<typename Device::Mesh> meshes_;
};

} // namespace mdmini
