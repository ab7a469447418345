// This file solves PME on a small mesh, whose time follows the number of its kernels and not their work.
//
// After the transform along x, each frequency has a plane of its own, which one block can transform, solve and
// transform back. Lines are so short that plain sums are quicker than the rounds of a fast transform, each of which
// would wait for the whole block.
#include "kernels/pme_small.h"

#include "kernels/launch.cuh"
#include "kernels/warp.cuh"

namespace mdmini::kernels {
namespace {

constexpr int longestLine = 48, planeThreads = 640, lineThreads = 128;
static_assert(planeThreads >= longestLine * (longestLine / 4 + 1), "see RowTransform");

/// Returns exp(2 pi i k / length).
__device__ Complex rootOfUnity(int k, int length) {
    Complex root{};
    sincospif(2.F * k / length, &root.im, &root.re);
    return root;
}

__device__ Complex times(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

/// A Projection sums the values v(t) of a line times cos(t phase) and times sin(t phase), from which both frequency k
/// and frequency -k follow. It uses Clenshaw's recurrence, b(t) = v(t) + 2 cos(phase) b(t + 1) - b(t + 2).
struct Projection {
    Complex root; // exp(i phase)
    Complex near{}, far{};

    /// The values must come from the last to the first.
    __device__ void add(Complex v) {
        far = std::exchange(
            near, Complex{fmaf(2 * root.re, near.re, v.re - far.re), fmaf(2 * root.re, near.im, v.im - far.im)});
    }
    __device__ Complex cosine() const { return {fmaf(-root.re, far.re, near.re), fmaf(-root.re, far.im, near.im)}; }
    __device__ Complex sine() const { return {root.im * far.re, root.im * far.im}; }
    /// Returns the sum of v(t) exp(i sign t phase).
    __device__ Complex turned(float sign) const {
        return {cosine().re - sign * sine().im, cosine().im + sign * sine().re};
    }
};

/// Projects a line in global memory, whose length is a multiple of four. It waits for a `Batch` of values at once.
template <int Batch> __device__ Projection projectLine(const Complex* line, int stride, int length, Complex root) {
    Projection sums{root};
#pragma unroll 1
    for (int first = (length - 1) / Batch * Batch; first >= 0; first -= Batch) {
        std::array<Complex, Batch> values{};
        const Complex* next = line + first * stride;
        MD_UNROLL
        for (int t = 0; t < Batch; ++t, next += stride) {
            asm("" : "+l"(next)); // The compiler would work this out anew for every load.
            __builtin_assume(__isGlobal(next));
            if (t / 4 * 4 < length - first) values[t] = *next;
        }
        MD_UNROLL
        for (int t = Batch - 1; t >= 0; --t) sums.add(values[t]);
    }
    return sums;
}

/// This is a thread's part in transforming the rows of a table in shared memory. It projects the even and the odd
/// elements of one row apart, which gives the frequencies k and -k, and those half the length above them.
class RowTransform {
public:
    __device__ RowTransform(int rows, int length)
        : rows_(rows), length_(length), row_(threadIdx.x / (length / 4 + 1)), k_(threadIdx.x % (length / 4 + 1)),
          root_(rootOfUnity(k_, length)), doubleRoot_(rootOfUnity(2 * k_, length)) {}

    /// All threads of the block must call this. It calls `store(place, value)` with places in the transposed table, so
    /// two transforms restore the order. `Sign` is that of the exponent.
    template <int Sign, class Store> __device__ void run(const Complex* table, Store store) const {
        __syncthreads();
        if (row_ >= rows_) return;
        Projection even{doubleRoot_}, odd{doubleRoot_};
        const auto* first = reinterpret_cast<const float4*>(table + row_ * length_);
#pragma unroll 1
        for (const float4* end = first + length_ / 2; end > first; end -= 2)
            for (const float4 two : {end[-1], end[-2]}) {
                even.add({two.x, two.y});
                odd.add({two.z, two.w});
            }
        const auto storeTwo = [&](float sign, int k, int opposite) {
            const Complex e = even.turned(sign), o = times(odd.turned(sign), {root_.re, sign * root_.im});
            store(k * rows_ + row_, Complex{e.re + o.re, e.im + o.im});
            store(opposite * rows_ + row_, Complex{e.re - o.re, e.im - o.im});
        };
        storeTwo(Sign, k_, length_ / 2 + k_);
        if (k_ > 0 && 4 * k_ < length_) storeTwo(-Sign, length_ - k_, length_ / 2 - k_);
    }

private:
    int rows_, length_, row_, k_;
    Complex root_, doubleRoot_;
};

/// The density is real, so the modes m and -m mirror each other. A ModeSolver serves those with the lower half of the
/// frequencies along z. This calls `visit(solver, isMirror)` for whichever of the two it serves, which may be both.
template <class Visit> __device__ void forEachSolver(const PmeView& mesh, int place, Visit visit) {
    const IVec3 size = mesh.part.settings.size;
    IVec3 m{static_cast<int>(blockIdx.x), place / size.z, place % size.z};
#pragma unroll 1
    for (const bool isMirror : {false, true}) {
        if (m.z < mesh.part.depth()) visit(ModeSolver(mesh.part, mesh.source.cell->box, mesh.tables, m), isMirror);
        m = {wrapOnce(size.x - m.x, size.x), wrapOnce(size.y - m.y, size.y), wrapOnce(size.z - m.z, size.z)};
    }
}

/// Turns the density into the potential, but leaves that transformed along x.
/// Threads: a block for each of the lower half of the frequencies along x.
///          The other half mirrors them, and so they count twice.
template <bool Energy>
__global__ __launch_bounds__(planeThreads, 1) void solvePlanes(const __grid_constant__ PmeView mesh,
                                                               const GlobalSums globalSums) {
    const IVec3 size = mesh.part.settings.size;
    const int points = size.y * size.z;
    const bool hasMirrorPlane = blockIdx.x > 0 && 2 * static_cast<int>(blockIdx.x) < size.x;
    extern __shared__ float4 planeMemory[];
    Complex *plane = reinterpret_cast<Complex*>(planeMemory), *transposed = plane + points;
    auto* factors = reinterpret_cast<float*>(transposed + points);
    for (int place = threadIdx.x; place < points; place += blockDim.x) {
        float sum = 0, count = 0;
        forEachSolver(mesh, place, [&](const ModeSolver& solver, bool) {
            sum += solver.factor();
            ++count;
        });
        factors[place] = (hasMirrorPlane ? 2 : 1) * sum * quickInverse(count);
    }
    const RowTransform alongZ(size.y, size.z), alongY(size.z, size.y);
    const Complex root = rootOfUnity(blockIdx.x, size.x);
    awaitTurn(); // Only the density is from the kernel before.

    // Two neighbouring real lines pass as one complex line.
    for (int pair = threadIdx.x; pair < points / 2; pair += blockDim.x) {
        const Projection sums =
            projectLine<32>(reinterpret_cast<Complex*>(mesh.density) + pair, points / 2, size.x, root);
        planeMemory[pair] = {sums.cosine().re, -sums.sine().re, sums.cosine().im, -sums.sine().im};
    }
    const auto transpose = [&](int place, Complex value) { transposed[place] = value; };
    alongZ.run<-1>(plane, transpose);
    alongY.run<-1>(transposed, [&](int place, Complex mode) {
        const float factor = Energy ? 1 : factors[place];
        plane[place] = {factor * mode.re, factor * mode.im};
    });
    ModeSums total{};
    if constexpr (Energy) {
        __syncthreads();
        for (int place = threadIdx.x; place < points; place += blockDim.x) {
            const Complex mode = plane[place];
            plane[place] = {factors[place] * mode.re, factors[place] * mode.im};
            forEachSolver(mesh, place, [&](const ModeSolver& solver, bool isMirror) {
                if (hasMirrorPlane || !isMirror) total += solver.sumsOf(mode);
            });
        }
    }
    alongZ.run<1>(plane, transpose);
    alongY.run<1>(transposed, [&](int place, Complex mode) { mesh.modes[blockIdx.x * points + place] = mode; });
    if constexpr (Energy) {
        post(globalSums, energyColumn(mesh.part.settings.kind), total.energy);
        post(globalSums, sum::virial, total.virial);
    }
}

/// Transforms the potential back along x, and clears the density.
/// Threads: a row of blocks for the planes x and -x, and a thread per line.
__global__ __launch_bounds__(lineThreads) void linesBack(const __grid_constant__ PmeView mesh) {
    const IVec3 size = mesh.part.settings.size;
    const int points = size.y * size.z, line = threadIndex(), x = blockIdx.y;
    const Complex root = rootOfUnity(x, size.x);
    awaitTurn();
    if (line >= points) return;
    const Projection sums = projectLine<16>(mesh.modes + line, points, storedPlanes(size), root);
    const auto store = [&](int plane, float sign) {
        mesh.potential[plane * points + line] = sums.turned(sign).re;
        mesh.density[plane * points + line] = 0;
    };
    store(x, 1);
    if (x > 0 && 2 * x < size.x) store(size.x - x, -1);
}

} // namespace

bool isSmallMesh(const PmePart& part) {
    const IVec3 size = part.settings.size;
    return part.isWhole() && part.settings.prolateWindow && (size.x | size.y | size.z) % 4 == 0 &&
           std::max({size.x, size.y, size.z}) <= longestLine;
}

void solveSmallMesh(Queue queue, const PmeView& mesh, const GlobalSums* globalSums, bool sharesGpu) {
    const IVec3 size = mesh.part.settings.size;
    const int planes = size.x / 2 + 1, points = size.y * size.z;
    // Spare threads keep the pair kernel off a plane's multiprocessor. With still more, the block would have to wait
    // for spreading to leave it. Energies must be added up alike on a GPU that is shared and one that is not.
    constexpr int threadsWithSpares = 448;
    const int leastThreads = sharesGpu && globalSums == nullptr ? 0 : threadsWithSpares;
    const int threads = std::clamp(roundUp(points / 2, warpLanes), leastThreads, planeThreads);
    const Grid grid{dim3(planes), threads, points * (2 * sizeof(Complex) + sizeof(float)), true};
    if (globalSums != nullptr) launch<solvePlanes<true>>(queue, grid, mesh, *globalSums);
    else launch<solvePlanes<false>>(queue, grid, mesh, GlobalSums{});
    launch<linesBack>(queue, {dim3(divideUp(points, lineThreads), planes), lineThreads, 0, true}, mesh);
}

} // namespace mdmini::kernels
