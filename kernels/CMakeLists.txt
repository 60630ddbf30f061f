cumem_layer(cumem_kernels USES CUDA::cudart_static SOURCES
  probes.cu
  stream_kernels.cu
)
