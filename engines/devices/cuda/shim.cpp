// Runs the CUDA kernels' own source on the host, one thread after another.
#include <cmath>
#include <cstddef>
#include <utility>

#define __device__
#define __global__
using std::floor;
using std::fma;

struct Index { unsigned x; };
static thread_local Index blockIdx, blockDim, threadIdx;

#include "basis.cu"

// Every parameter of a kernel is a pointer or a 64-bit integer, so each arrives as one word.
template <typename... Parameters, std::size_t... I>
void call(void (*kernel)(Parameters...), const integer *words, std::index_sequence<I...>) {
    kernel((Parameters)words[I]...);
}

template <typename... Parameters>
int launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, const integer *words,
           std::size_t count) {
    if (count != sizeof...(Parameters)) return 1;
    blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x)
        for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x)
            call(kernel, words, std::index_sequence_for<Parameters...>{});
    return 0;
}

#define LAUNCHER(kernel)                                                                     \
    extern "C" int launch_##kernel(unsigned blocks, unsigned threads, const integer *words, \
                                   unsigned count) {                                         \
        return launch(kernel, blocks, threads, words, count);                                \
    }

LAUNCHER(basis_rows)
LAUNCHER(basis_dot)
LAUNCHER(basis_sums)
LAUNCHER(precise_gram)
