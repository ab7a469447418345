// This file has the PME solver on the GPU: it turns the Fourier modes of the density into those of the potential.
#include "kernels/pme_solve.h"

#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 128;
constexpr int linesPerBlock = 8, longestSolvedLine = 64;

__device__ ModeSolver solverFor(const PmeView& mesh, int index) {
    return index >= 0 ? ModeSolver(mesh.part, mesh.source.cell->box, mesh.tables, mesh.part.modeAt(index))
                      : ModeSolver();
}

/// Turns a mode of the density into the potential's, and clears its part of the density: two points, or more if a
/// slab is solved. Whole warps call it; lanes without a mode have a negative index.
template <bool Energy>
__device__ void solveAndClear(const PmeView& mesh, const ModeSolver& solver, const GlobalSums& globalSums, int index,
                              Complex& mode) {
    ModeSums sums{};
    if (index >= 0) {
        sums = solver.sumsOf(mode);
        mode = {solver.factor() * mode.re, solver.factor() * mode.im};
#pragma unroll 1
        for (int point = index; point < mesh.part.pointCount(); point += mesh.part.modeCount()) mesh.density[point] = 0;
    }
    if constexpr (Energy) {
        post(globalSums, energyColumn(mesh.part.settings.kind), sums.energy);
        post(globalSums, sum::virial, sums.virial);
    }
}

/// Solves modes that cuFFT has transformed along all three axes.
/// Threads: one per mode.
template <bool Energy>
__global__ __launch_bounds__(threads) void solveModes(const __grid_constant__ PmeView mesh,
                                                      const GlobalSums globalSums) {
    const int index = threadIndex() < mesh.part.modeCount() ? threadIndex() : -1;
    Complex mode = index >= 0 ? mesh.modes[index] : Complex{};
    solveAndClear<Energy>(mesh, solverFor(mesh, index), globalSums, index, mode);
    if (index >= 0) mesh.modes[index] = mode;
}

/// This transforms a block's lines along x, in Cooley and Tukey's two rounds for a length of `first` times `second`.
/// Every thread of the block brings one value and gets one. Spare threads have an `x` beyond the length.
class LineTransform {
public:
    static std::size_t sharedBytes(int length) { return sizeof(Complex) * length * (1 + 2 * linesPerBlock); }

    __device__ LineTransform(int length, int first) : length_(length), first_(first), second_(length / first) {
        extern __shared__ Complex shared[];
        roots_ = shared;
        const int k = threadIdx.x;
        if (k < length) sincospif(2.F * k / length, &roots_[k].im, &roots_[k].re);
    }

    __device__ static int x() { return threadIdx.x / linesPerBlock; }

    /// Returns this thread's element of the transform. `Sign` is that of the exponent.
    template <int Sign> __device__ Complex transform(Complex value) const {
        Complex* values = roots_ + length_ + threadIdx.x % linesPerBlock;
        value = round<Sign>(values, value, first_, x() / first_, second_, x() % first_ * second_);
        return round<Sign>(values + length_ * linesPerBlock, value, second_, x() % first_, first_, x());
    }

private:
    /// Returns the sum over t of the line's value at `start + t * stride`, times root number `t * turn`.
    template <int Sign>
    __device__ Complex round(Complex* values, Complex own, int count, int start, int stride, int turn) const {
        if (x() < length_) values[x() * linesPerBlock] = own;
        __syncthreads();
        if (x() >= length_) return {};
        Complex sum = values[start * linesPerBlock];
#pragma unroll 4
        for (int t = 1, root = turn; t < count; ++t, root = wrapOnce(root + turn, length_)) {
            const Complex v = values[(start + t * stride) * linesPerBlock], w{roots_[root].re, Sign * roots_[root].im};
            sum = {fmaf(v.re, w.re, fmaf(-v.im, w.im, sum.re)), fmaf(v.re, w.im, fmaf(v.im, w.re, sum.im))};
        }
        return sum;
    }

    int length_, first_, second_;
    Complex* roots_;
};

/// Transforms along x, solves and transforms back. A small mesh is bound by the number of its kernels, and this one
/// does the work of three.
/// Threads: a block per 8 neighbouring lines, a thread per mode.
template <bool Energy>
__global__ __launch_bounds__(linesPerBlock* longestSolvedLine) void solveLines(const __grid_constant__ PmeView mesh,
                                                                               int firstFactor,
                                                                               const GlobalSums globalSums) {
    const int length = mesh.part.settings.size.x, lines = mesh.part.rows.size() * mesh.part.depth();
    const int line = blockIdx.x * linesPerBlock + threadIdx.x % linesPerBlock;
    const int index = line < lines && LineTransform::x() < length ? LineTransform::x() * lines + line : -1;
    const LineTransform along(length, firstFactor);
    const ModeSolver solver = solverFor(mesh, index);

    Complex mode = along.transform<-1>(index >= 0 ? mesh.modes[index] : Complex{});
    solveAndClear<Energy>(mesh, solver, globalSums, index, mode);
    mode = along.transform<1>(mode);
    if (index >= 0) mesh.modes[index] = mode;
}

template <bool Energy> void launchSolve(Queue queue, const PmeView& mesh, const GlobalSums& globalSums) {
    if (!solvesLines(mesh.part.settings))
        return launch<solveModes<Energy>>(queue, threadEach(mesh.part.modeCount(), threads), mesh, globalSums);
    const int length = mesh.part.settings.size.x;
    int factor = static_cast<int>(std::sqrt(length));
    while (length % factor != 0) --factor;
    Grid grid =
        gridFor(mesh.part.rows.size() * mesh.part.depth(), linesPerBlock, roundUp(length * linesPerBlock, warpLanes));
    grid.sharedBytes = LineTransform::sharedBytes(length);
    launch<solveLines<Energy>>(queue, grid, mesh, factor, globalSums);
}

} // namespace

/// On an H100, `solveLines` saves 2 to 8 % of a step with 42 to 64 points a side, and costs 4 % with 96 x 96 x 64.
bool solvesLines(const PmeSettings& settings) {
    return settings.size.x <= longestSolvedLine &&
           PmePart::whole(settings).pointCount() <= 3 * cube(longestSolvedLine) / 2;
}

void solve(Queue queue, const PmeView& mesh, const GlobalSums* globalSums) {
    if (globalSums != nullptr) launchSolve<true>(queue, mesh, *globalSums);
    else launchSolve<false>(queue, mesh, {});
}

} // namespace mdmini::kernels
