cmake_minimum_required(VERSION 3.24)

# Before project(), which would otherwise settle on the compiler's one default.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES all CACHE STRING "GPU architectures to build for")
endif()
include(cmake/native_architectures.cmake)
if(CMAKE_CUDA_ARCHITECTURES STREQUAL "native")
  set(for_native_gpus ON)
  set(CMAKE_CUDA_ARCHITECTURES ${CUMEM_COMMON_ARCHITECTURE}) # Until project() has found nvcc.
endif()

project(cumem_bench VERSION 0.3.0 LANGUAGES CXX CUDA
        DESCRIPTION "Measures each strategy for holding host data for a GPU")

if(for_native_gpus)
  cumem_native_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  message(FATAL_ERROR "GCC 11 or later is needed: name it in CXX, and use a new build folder")
endif()

option(CUMEM_BUILD_TESTS "Build the tests" OFF)
option(CUMEM_WARNINGS_AS_ERRORS "Treat warnings as errors" OFF)
set(CUMEM_SANITIZE "" CACHE STRING "Sanitizers for the host code, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CUMEM_WARNINGS_AS_ERRORS})

find_package(CUDAToolkit 12.0 REQUIRED)
find_package(Threads REQUIRED)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
  # GCC 12 sees overlaps that are not there in std::string's own code.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>"
  # On aarch64 it remarks at length on an ABI change of GCC 10.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-psabi>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>")
if(CUMEM_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${CUMEM_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${CUMEM_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/layers.cmake)
add_subdirectory(memory)
# A project that fetches this one wants the library, and none of the program's dependencies.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

find_package(benchmark 1.6.1 REQUIRED)
find_package(fmt 8.1 REQUIRED)
find_package(nlohmann_json 3.10.5 REQUIRED)

add_subdirectory(kernels)
foreach(layer platform harness strategies families doctor)
  add_subdirectory(bench/${layer})
endforeach()

add_library(cumem_main OBJECT bench/main.cpp)
target_link_libraries(cumem_main PRIVATE cumem_doctor cumem_families)
cumem_program(cumem_bench)

if(CUMEM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# A Google Benchmark outside the system's folders must still be found after installing.
set_target_properties(cumem_bench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cumem_bench)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cumem_bench maintainers")
set(CPACK_DEBIAN_PACKAGE_NAME cumem-bench)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
