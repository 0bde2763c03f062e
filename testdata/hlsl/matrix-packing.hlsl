// Where matrices start in a cbuffer and how much room they take, shown by the members after them.
// DXC reads a matrix from the start of a row wherever it lies, so those in mid-row are not read.
// Flags: -T cs_6_2 -enable-16bit-types
// Flags: -T cs_6_2 -enable-16bit-types -Zpr
#include "check.hlsli"

#define BETWEEN(name, matrix) \
  struct name##_holder { float before; matrix inside; float after; }; \
  name##_holder name; \
  float4 name##_row; float name##_before; matrix name##_inside; float name##_after;

BETWEEN(one_row, row_major float1x3)
BETWEEN(three_rows, row_major float3x1)
BETWEEN(one_column, column_major float2x1)
BETWEEN(two_columns, column_major float1x2)
BETWEEN(half_row, row_major half1x4)
BETWEEN(half_column, column_major half2x1)
BETWEEN(half_square, half3x3)
#pragma pack_matrix(row_major)
BETWEEN(by_pragma, float1x2)

#define SHOW(name) putf(name.after); putf(name##_after)

[numthreads(1, 1, 1)]
void main() {
  SHOW(one_row);
  SHOW(three_rows);
  SHOW(one_column);
  SHOW(two_columns);
  SHOW(half_row);
  SHOW(half_column);
  SHOW(half_square);
  SHOW(by_pragma);
  put(asuint16(half_square.inside._m12));
  put(asuint16(half_square_inside._m21));
}
