// This file transforms the planes of a small mesh along y and z, in place of cuFFT.
#include "kernels/pme_planes.h"

#include "kernels/launch.cuh"

namespace mdmini::kernels {
namespace {

constexpr int threads = 256, longestLine = 48;

/// The sums of v cos and of v sin over a line, from which both frequency k and frequency -k follow.
struct Projections {
    Complex cosine, sine;

    /// Returns the sum of v exp(i sign phase).
    __device__ Complex turned(float sign) const { return {cosine.re - sign * sine.im, cosine.im + sign * sine.re}; }
};

/// One plane of the mesh in shared memory. Its lines are so short that plain sums are quicker than the rounds of a fast
/// transform, each of which would wait for the whole block. They also suit any length.
struct Plane {
    int height, width, depth; // along y, along z, and the modes along z
    Complex *rootsY, *rootsZ, *input, *middle;

    static std::size_t sharedBytes(IVec3 size) {
        return sizeof(Complex) * (size.y + size.z + 2 * size.y * (size.z / 2 + 1));
    }

    __device__ explicit Plane(const PmePart& part)
        : height(part.settings.size.y), width(part.settings.size.z), depth(part.depth()) {
        extern __shared__ Complex shared[];
        rootsY = shared;
        rootsZ = rootsY + height;
        input = rootsZ + width;
        middle = input + height * depth;
        const int k = threadIdx.x;
        if (k < height + width)
            sincospif(k < height ? 2.F * k / height : 2.F * (k - height) / width, &shared[k].im, &shared[k].re);
    }

    /// Projects `count` values, which lie `stride` apart, on the frequency whose phase advances by `root`. It uses
    /// Clenshaw's recurrence, b(t) = v(t) + 2 cos(phase) b(t + 1) - b(t + 2), which needs no other root.
    __device__ static Projections project(const Complex* values, int stride, int count, Complex root) {
        Complex near{}, far{};
#pragma unroll 4
        for (int t = count - 1; t > 0; --t) {
            const Complex v = values[t * stride];
            const Complex next{fmaf(2 * root.re, near.re, v.re - far.re), fmaf(2 * root.re, near.im, v.im - far.im)};
            far = near;
            near = next;
        }
        return {{fmaf(root.re, near.re, -far.re) + values[0].re, fmaf(root.re, near.im, -far.im) + values[0].im},
                {root.im * near.re, root.im * near.im}};
    }

    /// Transforms `from` along y, with this sign of the exponent, and calls `store(place, z, value)`.
    template <class Store> __device__ void alongY(const Complex* from, float sign, Store store) const {
        for (int item = threadIdx.x; item < (height / 2 + 1) * depth; item += threads) {
            const int k = item / depth, z = item - k * depth;
            const Projections sums = project(from + z, depth, height, rootsY[k]);
            store(item, z, sums.turned(sign));
            if (k > 0 && 2 * k < height) store((height - k) * depth + z, z, sums.turned(-sign));
        }
    }
};

/// Transforms the density along z and then y.
/// Threads: a block per plane. Along z, two real rows pass as one complex one.
__global__ __launch_bounds__(threads) void planesForward(const __grid_constant__ PmeView mesh) {
    const Plane plane(mesh.part);
    const int half = plane.height / 2, depth = plane.depth;
    const float* density = mesh.density + blockIdx.x * plane.height * plane.width;
    awaitTurn();
    for (int k = threadIdx.x; k < half * plane.width; k += threads)
        plane.input[k] = {density[k], density[k + half * plane.width]};
    __syncthreads();
    for (int item = threadIdx.x; item < half * depth; item += threads) {
        const int y = item / depth;
        const Projections sums =
            Plane::project(plane.input + y * plane.width, 1, plane.width, plane.rootsZ[item - y * depth]);
        plane.middle[item] = {sums.cosine.re, -sums.sine.re};
        plane.middle[item + half * depth] = {sums.cosine.im, -sums.sine.im};
    }
    __syncthreads();
    Complex* modes = mesh.modes + blockIdx.x * plane.height * depth;
    plane.alongY(plane.middle, -1, [&](int place, int, Complex mode) { modes[place] = mode; });
}

/// Transforms the modes back along y and then z, into the potential.
/// Threads: a block per plane. Along z, a thread gets the points z and -z from the same sums.
__global__ __launch_bounds__(threads) void planesBack(const __grid_constant__ PmeView mesh) {
    const Plane plane(mesh.part);
    const int depth = plane.depth, width = plane.width;
    const Complex* modes = mesh.modes + blockIdx.x * plane.height * depth;
    awaitTurn();
    for (int k = threadIdx.x; k < plane.height * depth; k += threads) plane.input[k] = modes[k];
    __syncthreads();
    plane.alongY(plane.input, 1, [&](int place, int z, Complex mode) {
        const float copies = z == 0 || 2 * z == width ? 1 : 2; // The modes that are not stored mirror the others.
        plane.middle[place] = {copies * mode.re, copies * mode.im};
    });
    __syncthreads();
    for (int item = threadIdx.x; item < plane.height * depth; item += threads) {
        const int y = item / depth, z = item - y * depth;
        const Projections sums = Plane::project(plane.middle + y * depth, 1, depth, plane.rootsZ[z]);
        float* row = mesh.potential + (blockIdx.x * plane.height + y) * width;
        row[z] = sums.turned(1).re;
        if (z > 0 && 2 * z < width) row[width - z] = sums.turned(-1).re;
    }
}

Grid planeGrid(IVec3 size) { return {dim3(size.x), threads, Plane::sharedBytes(size), true}; }

} // namespace

bool transformsPlanes(const PmePart& part) {
    const IVec3 size = part.settings.size;
    return part.isWhole() && part.settings.prolateWindow && size.y % 2 == 0 &&
           std::max({size.x, size.y, size.z}) <= longestLine;
}

void transformPlanesForward(Queue queue, const PmeView& mesh) {
    launch<planesForward>(queue, planeGrid(mesh.part.settings.size), mesh);
}

void transformPlanesBack(Queue queue, const PmeView& mesh) {
    launch<planesBack>(queue, planeGrid(mesh.part.settings.size), mesh);
}

} // namespace mdmini::kernels
