#include "gpu/gpu_forces.h"

namespace mdmini {

GpuForces::GpuForces(GpuDevice& device, const Storage<GpuDevice>& storage) : device_(device), storage_(storage) {
    int sharedLimit = 0;
    check(cudaDeviceGetAttribute(&sharedLimit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device.options().id),
          "describing itself");
    if (const int types = storage.model.nonbonded.typeCount;
        kernels::pairSharedBytes(types) > static_cast<std::size_t>(sharedLimit))
        throw Error(
            "The system has {} distinct Lennard-Jones types, too many for this GPU's shared memory. Run with -nb cpu.",
            types - 1);

    const std::vector<MeshLaw>& laws = storage.model.nonbonded.meshes;
    if (laws.empty()) return;
    const IVec3 size = device.options().tuneMesh ? fastestMeshSize(laws.front(), device.stream()) : laws.front().size;
    for (MeshLaw law : laws) {
        law.size = size;
        meshes_.push_back({law, MeshTransform(law, device.stream()), {"spline moduli", inverseSplineModuli(law)}});
    }
    brickKeys_ = {"brick keys", storage.atomCount};
    brickSlots_ = {"brick slots", storage.atomCount};
    brickStart_ = {"brick starts", bricks().count() + 1};
}

kernels::Bricks GpuForces::bricks() const { return {meshes_.front().law.size, brickStart_.data(), brickSlots_.data()}; }

void GpuForces::followSort() {
    if (meshes_.empty()) return;
    const Storage<GpuDevice>& s = storage_;
    kernels::keyBricks(device_.stream(), s.particles(), s.sortedAtoms.data(), bricks(), meshes_.front().law.order,
                       s.keys.data(), s.keyedAtoms.data());
    device_.sortPairs(s.keys, s.keyedAtoms, brickKeys_, brickSlots_, bricks().count());
    device_.forEach(bricks().count() + 1, FindBinStarts{brickKeys_.data(), s.atomCount, 0, brickStart_.data()});
}

void GpuForces::search() { kernels::search(device_.stream(), storage_.searchInput()); }

void GpuForces::compute(StepWork work) {
    const Ledger sums = storage_.ledger();
    const Ledger* ledger = work.energy ? &sums : nullptr;
    const bool branches = !device_.isSampling();
    std::vector<const Branch*> open;
    const auto fork = [&](const Branch& branch) {
        if (!branches) return device_.stream();
        check(cudaStreamWaitEvent(branch.stream.get(), forked_.get()), "forking a stream");
        open.push_back(&branch);
        return branch.stream.get();
    };
    check(cudaEventRecord(forked_.get(), device_.stream()), "forking a stream");

    for (const Mesh& mesh : meshes_) addMeshForces(mesh, ledger);
    if (storage_.terms.size() > 0)
        device_.timed(Part::Bonded,
                      [&] { kernels::addBondedForces(fork(bondedBranch_), storage_.bondedTerms(), ledger); });
    cudaStream_t pairStream = meshes_.empty() ? device_.stream() : fork(pairBranch_);
    if (work.prune)
        device_.timed(Part::Prune, [&] { kernels::prune(pairStream, storage_.particles(), storage_.lists()); });
    device_.timed(Part::Pair, [&] { kernels::addPairForces(pairStream, storage_.pairInput(), ledger); });

    for (const Branch* branch : open) {
        check(cudaEventRecord(branch->done.get(), branch->stream.get()), "joining a stream");
        check(cudaStreamWaitEvent(device_.stream(), branch->done.get()), "joining a stream");
    }
}

void GpuForces::addMeshForces(const Mesh& mesh, const Ledger* ledger) {
    const NonbondedModel& nonbonded = storage_.model.nonbonded;
    const float largest =
        mesh.law.kind == MeshKind::Coulomb ? nonbonded.largestCharge : std::ranges::max(nonbonded.meshCoefficient);
    const MeshTransform& fft = mesh.transform;
    const kernels::MeshView view{mesh.law,         storage_.meshSource(mesh.law), bricks(),
                                 largest,          mesh.inverseModuli.data(),     fft.density.data(),
                                 fft.modes.data(), fft.potential.data()};
    device_.timed(Part::Spread, [&] { kernels::spread(device_.stream(), view); });
    device_.timed(Part::Fft, [&] { fft.forward(); });
    device_.timed(Part::Solve, [&] { kernels::solve(device_.stream(), view, ledger); });
    device_.timed(Part::Fft, [&] { fft.back(); });
    device_.timed(Part::Gather, [&] { kernels::gather(device_.stream(), view); });
}

std::vector<std::string> GpuForces::describe() const {
    std::vector<std::string> lines{
        fmt::format("Every part of the step runs on GPU {}: search, pair, mesh and bonded forces, virtual sites, "
                    "update, constraints and coupling.",
                    device_.options().id)};
    for (const Mesh& mesh : meshes_) lines.push_back(describeMesh(mesh.law));
    if (const IVec3 asked = storage_.model.input.parameters.fourierSize;
        !meshes_.empty() && meshes_.front().law.size != asked)
        lines.push_back(fmt::format("That mesh is finer than the input's {} x {} x {} and was timed to be quicker; "
                                    "-notunepme keeps the input's.",
                                    asked.x, asked.y, asked.z));
    return lines;
}

} // namespace mdmini
