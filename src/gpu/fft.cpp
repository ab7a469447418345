#include "gpu/fft.h"

#include <limits>

#include "system/error.h"

namespace mdmini {
namespace {

void checkFft(cufftResult status, std::string_view doing) {
    if (status != CUFFT_SUCCESS)
        throw Error("cuFFT failed with error {} while {}. The GPU may be short of memory: stop other programs on it, "
                    "or run with -nb cpu.",
                    static_cast<int>(status), doing);
}

/// The first size from `least` on that has small factors only, and that the mesh kernels can move in fours.
int nextSmoothSize(int least) {
    for (int size = roundUp(least, 4);; size += 4) {
        int rest = size;
        for (const int factor : {2, 3, 5, 7})
            while (rest % factor == 0) rest /= factor;
        if (rest == 1) return size;
    }
}

/// Seconds for both transforms, replayed from a graph as they are in a run.
double timeTransforms(const MeshLaw& law, cudaStream_t stream) {
    constexpr int repeats = 10;
    const MeshTransform transform(law, stream);
    beginCapture(stream);
    for (int k = 0; k < repeats; ++k) {
        transform.forward();
        transform.back();
    }
    const GraphExec graph = endCapture(stream);
    const CudaEvent start = makeEvent(cudaEventDefault), stop = makeEvent(cudaEventDefault);
    for (const CudaEvent* event : {&start, &stop}) { // the first round warms up
        check(cudaGraphLaunch(graph.get(), stream), "timing a mesh");
        check(cudaEventRecord(event->get(), stream), "timing a mesh");
    }
    check(cudaEventSynchronize(stop.get()), "timing a mesh");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "timing a mesh");
    return milliseconds / 1000.0 / repeats;
}

} // namespace

void MeshTransform::Destroy::operator()(const cufftHandle* plan) const noexcept {
    cufftDestroy(*plan);
    delete plan;
}

MeshTransform::Plan MeshTransform::makePlan(IVec3 size, cufftType type, cudaStream_t stream) {
    cufftHandle handle = 0;
    checkFft(cufftPlan3d(&handle, size.x, size.y, size.z, type),
             fmt::format("planning a {} x {} x {} mesh", size.x, size.y, size.z));
    Plan plan(new cufftHandle(handle));
    checkFft(cufftSetStream(handle, stream), "taking a stream");
    return plan;
}

MeshTransform::MeshTransform(const MeshLaw& law, cudaStream_t stream)
    : density("mesh density", law.pointCount()), potential("mesh potential", law.pointCount()),
      modes("mesh modes", law.modeCount()), forward_(makePlan(law.size, CUFFT_R2C, stream)),
      back_(makePlan(law.size, CUFFT_C2R, stream)) {}

void MeshTransform::forward() const {
    checkFft(cufftExecR2C(*forward_, density.data(), reinterpret_cast<cufftComplex*>(modes.data())),
             "transforming the density");
}

void MeshTransform::back() const {
    checkFft(cufftExecC2R(*back_, reinterpret_cast<cufftComplex*>(modes.data()), potential.data()),
             "transforming the potential");
}

IVec3 fastestMeshSize(MeshLaw law, cudaStream_t stream) {
    const IVec3 least = law.size;
    std::vector<IVec3> candidates{least};
    for (const double stretch : {1.0, 1.05, 1.1, 1.15, 1.2}) {
        IVec3 size{};
        for (int axis = 0; axis < 3; ++axis) size[axis] = nextSmoothSize(static_cast<int>(least[axis] * stretch));
        if (size != candidates.back()) candidates.push_back(size);
    }

    // What a point costs to spread, solve and gather on an H100, and that again where a row cannot move in fours.
    constexpr double secondsPerPoint = 12e-12;
    IVec3 best = least;
    double bestSeconds = std::numeric_limits<double>::infinity();
    for (const IVec3 size : candidates) {
        law.size = size;
        const double seconds =
            timeTransforms(law, stream) + secondsPerPoint * law.pointCount() * (size.z % 4 == 0 ? 1 : 2);
        if (seconds >= bestSeconds) continue;
        best = size;
        bestSeconds = seconds;
    }
    return best;
}

} // namespace mdmini
