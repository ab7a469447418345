// Sorting atoms into clusters; see step/clusters.h.
#include <cub/device/device_radix_sort.cuh>

#include "operations.cuh"

namespace mdmini::kernels {

MD_FOR_EACH_KERNEL(KeyAtoms);
MD_FOR_EACH_KERNEL(FindBinStarts);
MD_FOR_EACH_KERNEL(ClearSlots);
MD_FOR_EACH_KERNEL(FillSlots);

cudaError_t sortPairs(cudaStream_t stream, const SortJob& job, void* scratch, std::size_t& scratchBytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, scratchBytes, job.keys, job.sortedKeys, job.values,
                                           job.sortedValues, job.count, 0, job.keyBits, stream);
}

cudaError_t probeDeviceCode() {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, perItem<KeyAtoms>);
}

} // namespace mdmini::kernels
