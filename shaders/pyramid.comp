#version 430
#include "pyramid.glsl"
