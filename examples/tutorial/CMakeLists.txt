cmake_minimum_required(VERSION 3.20)
project(mixing Fortran)

find_package(Xevolver REQUIRED)
add_executable(mixing src/mixing.f90)
xevolver_transform(mixing)
