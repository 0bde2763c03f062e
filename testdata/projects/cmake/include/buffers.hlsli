#pragma once
RWStructuredBuffer<uint> Out : register(u0);
