/* Writes the shaders that are compiled into it. */
#include <stdio.h>

#include "clear.h"
#include "double.h"
#include "triple.h"

int main(void) {
  fwrite(g_double, sizeof g_double, 1, stdout);
  fwrite(g_triple, sizeof g_triple, 1, stdout);
  fwrite(g_clear, sizeof g_clear, 1, stdout);
  return 0;
}
