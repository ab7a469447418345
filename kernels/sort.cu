// This file has the GPU's radix sort and prefix sum, and compiles the kernels of the operations in atoms/clusters.h.
#include "kernels/sort.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "atoms/clusters.h"
#include "kernels/operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(KeyAtoms);
MD_FOR_EACH_KERNEL(FindBinStarts);
MD_FOR_EACH_KERNEL(ClearSlots);
MD_FOR_EACH_KERNEL(FillSlots);

cudaError_t sortPairs(Queue queue, const SortJob& job, void* scratch, std::size_t& scratchBytes) {
    cudaError_t status = cudaSuccess;
    const auto sort = [&] {
        status = cub::DeviceRadixSort::SortPairs(scratch, scratchBytes, job.keys, job.sortedKeys, job.values,
                                                 job.sortedValues, job.count, 0, job.keyBits, queue.stream);
    };
    if (scratch != nullptr) queue.run("CUB radix sort", sort);
    else sort();
    return status;
}

cudaError_t sumBefore(Queue queue, const int* values, int* sums, int count, void* scratch, std::size_t& scratchBytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, scratchBytes, values, sums, count, queue.stream);
}

} // namespace mdmini::kernels
