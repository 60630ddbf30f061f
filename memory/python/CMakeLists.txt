cmake_minimum_required(VERSION 3.24)
project(cumem_memory_python LANGUAGES CXX)

# An sdist has the library's source inside it.
set(source ${CMAKE_CURRENT_SOURCE_DIR}/cumem)
if(NOT EXISTS ${source})
  get_filename_component(source ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
endif()
# NVIDIA's installer does not put nvcc on the PATH.
if(NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin
               REQUIRED)
endif()
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_subdirectory(${source} cumem EXCLUDE_FROM_ALL)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cpp)
target_compile_options(_core PRIVATE -Wall -Wextra -Wshadow)
target_link_libraries(_core PRIVATE cumem_memory_parts)
# A framework loads a CUDA runtime of its own, perhaps of another version.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core LIBRARY DESTINATION cumem_memory)
