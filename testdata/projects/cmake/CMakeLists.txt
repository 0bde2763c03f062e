# A project as it is written for dxc. Configure it with -DDXC=dxil-incr.
cmake_minimum_required(VERSION 3.20)
project(shaders C)

set(DXC dxc CACHE STRING "The shader compiler")

function(add_shader name source profile entry)
  add_custom_command(
    OUTPUT ${name}.h ${name}.dxil
    COMMAND ${DXC} -nologo -T ${profile} -E ${entry} -HV 2021 -O3 -WX ${ARGN}
            -I ${CMAKE_CURRENT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${source}
            -Fo ${name}.dxil -Fh ${name}.h -Vn g_${name} -MD -MF ${name}.d
    DEPENDS shaders/${source}
    DEPFILE ${name}.d
    COMMENT "Shader ${name}"
    VERBATIM)
endfunction()

add_shader(double scale.hlsl cs_6_0 Scale -D FACTOR=2)
add_shader(triple scale.hlsl cs_6_6 Scale /DFACTOR=3 -Qstrip_reflect)
add_shader(clear clear.hlsl cs_6_0 main)

add_executable(game game.c double.h triple.h clear.h)
target_include_directories(game PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
