cmake_minimum_required(VERSION 3.24)
project(round_trip CXX)

# An installed cumem if there is one, and else its source.
set(CUMEM_SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A checkout of cumem_bench")
find_package(cumem 0.3 QUIET)
if(NOT cumem_FOUND)
  include(FetchContent)
  FetchContent_Declare(cumem SOURCE_DIR ${CUMEM_SOURCE})
  FetchContent_MakeAvailable(cumem)
endif()

# It links into a shared library, such as a Python extension, as well as into a program.
add_library(checkpoint SHARED checkpoint.cpp)
target_link_libraries(checkpoint PRIVATE cumem::memory)

add_executable(round_trip main.cpp)
target_link_libraries(round_trip PRIVATE checkpoint)
