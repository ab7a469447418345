#include "forces/pme/gpu_fft.h"

#include <limits>
#include <utility>

#include "base/error.h"
#include "kernels/pme_small.h"
#include "kernels/pme_solve.h"
#include "model/ewald_plan.h"

namespace mdmini {
namespace {

void checkFft(cufftResult status, std::string_view doing) {
    if (status == CUFFT_ALLOC_FAILED) throw OutOfGpuMemory(fmt::format("cuFFT needs more for {}", doing));
    if (status != CUFFT_SUCCESS)
        throw Error("cuFFT failed with error {} while {}. The GPU may be short of memory: stop other programs on it, "
                    "or run with -nb cpu.",
                    static_cast<int>(status), doing);
}

cufftHandle on(cudaStream_t stream, cufftHandle plan) {
    checkFft(cufftSetStream(plan, stream), "taking a stream");
    return plan;
}

/// cuFFT wants real data to be aligned as complex data is.
bool isAligned(const PmePart& part) { return part.planes.begin * part.settings.size.y * part.settings.size.z % 2 == 0; }

int modeRoom(const PmePart& part) {
    const IVec3 size = part.settings.size;
    return kernels::isSmallMesh(part) ? kernels::storedPlanes(size) * size.y * size.z : part.modeCount();
}

/// Returns the seconds for both transforms, replayed from a graph as they are in a run.
double timeTransforms(GpuMemory& memory, const PmeSettings& settings) {
    cudaStream_t stream = memory.stream();
    constexpr int repeats = 10;
    const PmeFft transform(memory, PmePart::whole(settings));
    beginCapture(stream);
    for (int k = 0; k < repeats; ++k) {
        transform.forward(stream);
        transform.back(stream);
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

void PmeFft::Destroy::operator()(const cufftHandle* plan) const noexcept {
    cufftDestroy(*plan);
    delete plan;
}

/// The `batch` transforms follow each other in memory, or if `stride` is above 1, are interleaved.
PmeFft::Plan PmeFft::makePlan(std::vector<int> size, cufftType type, int batch, int stride) {
    cufftHandle handle = 0;
    int* layout = stride > 1 ? size.data() : nullptr;
    checkFft(cufftPlanMany(&handle, static_cast<int>(size.size()), size.data(), layout, stride, 1, layout, stride, 1,
                           type, batch),
             fmt::format("planning a transform of {} points", fmt::join(size, " x ")));
    return Plan(new cufftHandle(handle));
}

PmeFft::PmeFft(GpuMemory& memory, const PmePart& part)
    : density(memory, "mesh density", part.pointCount()), potential(memory, "mesh potential", part.pointCount()),
      modes(memory, "mesh modes", modeRoom(part)), planeModes(memory, "slab modes", part.planeModeCount()),
      planes_(memory, "slab planes",
              isAligned(part) ? 0 : part.planes.size() * part.settings.size.y * part.settings.size.z),
      firstPoint_(part.planes.begin * part.settings.size.y * part.settings.size.z),
      transformed_(reinterpret_cast<cufftComplex*>((part.isWhole() ? modes : planeModes).data())) {
    if (kernels::isSmallMesh(part) || part.modeCount() == 0) return;
    const IVec3 n = part.settings.size;
    const bool solvesLines = kernels::solvesLines(part.settings), inOne = part.isWhole() && !solvesLines;
    const std::vector size = inOne ? std::vector{n.x, n.y, n.z} : std::vector{n.y, n.z};
    const int batch = inOne ? 1 : part.planes.size(), lines = part.rows.size() * part.depth();
    forward_ = makePlan(size, CUFFT_R2C, batch, 1);
    back_ = makePlan(size, CUFFT_C2R, batch, 1);
    if (!inOne && !solvesLines) lines_ = makePlan({n.x}, CUFFT_C2C, lines, lines);
    // A first run, on zeros, makes cuFFT load its kernels now.
    forward(memory.stream());
    if (hasLines())
        for (const int direction : {CUFFT_FORWARD, CUFFT_INVERSE}) alongLines(memory.stream(), direction);
    back(memory.stream());
}

void PmeFft::copyPlanes(cudaStream_t stream, float* to, const float* from) const {
    check(cudaMemcpyAsync(to, from, planes_.bytes(), cudaMemcpyDeviceToDevice, stream), "copying a slab");
}

void PmeFft::forward(cudaStream_t stream) const {
    float* own = density.data() + firstPoint_;
    if (planes_.size() > 0) copyPlanes(stream, planes_.data(), std::exchange(own, planes_.data()));
    checkFft(cufftExecR2C(on(stream, *forward_), own, transformed_), "transforming the density");
}

void PmeFft::back(cudaStream_t stream) const {
    float* own = potential.data() + firstPoint_;
    checkFft(cufftExecC2R(on(stream, *back_), transformed_, planes_.size() > 0 ? planes_.data() : own),
             "transforming the potential");
    if (planes_.size() > 0) copyPlanes(stream, own, planes_.data());
}

void PmeFft::alongLines(cudaStream_t stream, int direction) const {
    auto* data = reinterpret_cast<cufftComplex*>(modes.data());
    checkFft(cufftExecC2C(on(stream, *lines_), data, data, direction), "transforming a slab");
}

IVec3 fastestMeshSize(GpuMemory& memory, PmeSettings settings) {
    const IVec3 least = settings.size;
    std::vector<IVec3> candidates{least};
    for (const double stretch : {1.0, 1.05, 1.1, 1.15, 1.2}) {
        IVec3 size{};
        for (int axis = 0; axis < 3; ++axis) size[axis] = nextSmoothSize(static_cast<int>(least[axis] * stretch));
        if (size != candidates.back()) candidates.push_back(size);
    }

    // This is what a point costs to spread, solve and gather, fitted to whole steps on an H100 with 42^3 to 128^3
    // points.
    // It is thrice that where a row cannot move in fours.
    constexpr double secondsPerPoint = 22e-12;
    IVec3 best = least;
    double bestSeconds = std::numeric_limits<double>::infinity();
    for (const IVec3 size : candidates) {
        settings.size = size;
        const double alongX =
            kernels::solvesLines(settings) ? 0.3 : 0; // what the solver then takes on, beside cuFFT's time
        const double seconds = (1 + alongX) * timeTransforms(memory, settings) +
                               secondsPerPoint * PmePart::whole(settings).pointCount() * (size.z % 4 == 0 ? 1 : 3);
        if (seconds >= bestSeconds) continue;
        best = size;
        bestSeconds = seconds;
    }
    return best;
}

} // namespace mdmini
