#include "lattice.h"

#define OMEGA 1.7
#define FORCE 1e-5

static double relaxed(double density, double weight, double along, double speed2)
{
    double equilibrium = weight * (1 + 3 * along + 4.5 * along * along - 1.5 * speed2);
    return density + OMEGA * (equilibrium - density);
}

/* One D2Q9 step. Each cell pulls from its neighbours, and then bounces back or relaxes. */
void stream_and_collide(int nx, int ny, double (*from)[SPEEDS], double (*to)[SPEEDS], const int *is_solid)
{
    for (int y = 0; y < ny; y++) {
        for (int x = 0; x < nx; x++) {
            int south = y == 0 ? ny - 1 : y - 1, north = y == ny - 1 ? 0 : y + 1;
            int west = x == 0 ? nx - 1 : x - 1, east = x == nx - 1 ? 0 : x + 1;
            double c = from[y * nx + x][0];
            double e = from[y * nx + west][1], w = from[y * nx + east][3];
            double n = from[south * nx + x][2], s = from[north * nx + x][4];
            double ne = from[south * nx + west][5], sw = from[north * nx + east][7];
            double nw = from[south * nx + east][6], se = from[north * nx + west][8];
            if (is_solid[y * nx + x]) {
                to[y * nx + x][0] = c;
                to[y * nx + x][1] = w;
                to[y * nx + x][2] = s;
                to[y * nx + x][3] = e;
                to[y * nx + x][4] = n;
                to[y * nx + x][5] = sw;
                to[y * nx + x][6] = se;
                to[y * nx + x][7] = ne;
                to[y * nx + x][8] = nw;
            } else {
                double rho = c + e + n + w + s + ne + nw + sw + se;
                double u = (e + ne + se - w - nw - sw) / rho + FORCE;
                double v = (n + ne + nw - s - sw - se) / rho;
                double speed2 = u * u + v * v;
                to[y * nx + x][0] = relaxed(c, rho * 4 / 9, 0, speed2);
                to[y * nx + x][1] = relaxed(e, rho / 9, u, speed2);
                to[y * nx + x][2] = relaxed(n, rho / 9, v, speed2);
                to[y * nx + x][3] = relaxed(w, rho / 9, -u, speed2);
                to[y * nx + x][4] = relaxed(s, rho / 9, -v, speed2);
                to[y * nx + x][5] = relaxed(ne, rho / 36, u + v, speed2);
                to[y * nx + x][6] = relaxed(nw, rho / 36, v - u, speed2);
                to[y * nx + x][7] = relaxed(sw, rho / 36, -u - v, speed2);
                to[y * nx + x][8] = relaxed(se, rho / 36, u - v, speed2);
            }
        }
    }
}
