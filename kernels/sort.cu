// This file has the GPU's prefix sum, and compiles the kernels that sort atoms into clusters.
#include "kernels/sort.h"

#include <cub/device/device_scan.cuh>

#include "atoms/clusters.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(KeyAtoms);
MD_FOR_EACH_KERNEL(JoinBins);
MD_FOR_EACH_KERNEL(ClearSlots);
MD_FOR_EACH_KERNEL(FillSlots);

cudaError_t sumBefore(Queue queue, const int* values, int* sums, int count, void* scratch, std::size_t& scratchBytes) {
    cudaError_t status = cudaSuccess;
    const auto sum = [&] {
        status = cub::DeviceScan::ExclusiveSum(scratch, scratchBytes, values, sums, count, queue.stream);
    };
    if (scratch != nullptr) queue.run("CUB prefix sum", sum);
    else sum();
    return status;
}

} // namespace mdmini::kernels
