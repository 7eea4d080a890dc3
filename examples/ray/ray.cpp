// Each pixel runs a loop over its bounces, and each bounce runs loops over the spheres. Their states are records.
#include "ray.hpp"

namespace examples::ray {

struct Hit {
  float distance;
  Vec normal;
  Vec colour;
  float shine;
};

struct Path {
  Vec origin;
  Vec direction;
  Vec light;     ///< Gathered so far.
  float weight;  ///< How much of what comes next reaches the eye.
  int bounces;
};

}  // namespace examples::ray

ACCEL_RECORD(examples::ray::Hit, distance, normal, colour, shine);
ACCEL_RECORD(examples::ray::Path, origin, direction, light, weight, bounces);

namespace examples::ray {
namespace {

using namespace accel;

constexpr float horizon = 1000;
constexpr Vec sun{-0.48F, 0.8F, -0.36F};

Exp<Hit> floor_or_sky(const V& origin, const V& direction) {
  const Real distance = select(direction.y < 0, min(-origin.y / direction.y, horizon), horizon);
  const V point = origin + distance * direction;
  const auto dark = (cast<int>(floor(point.x)) + cast<int>(floor(point.z))) % 2 != 0;
  return {distance, Vec{0, 1, 0}, select(dark, Vec{0.1F, 0.1F, 0.1F}, Vec{0.8F, 0.8F, 0.8F}), 0.25F};
}

Exp<Hit> nearest_hit(const Acc<Sphere, 1>& spheres, const V& origin, const V& direction) {
  return for_loop(spheres.size(), floor_or_sky(origin, direction), [&](auto k, Exp<Hit> nearest) {
    const Exp<Sphere> sphere = spheres(k);
    const V to_centre = sphere.centre - origin;
    const Real along = inner(to_centre, direction);
    const Real half_chord_squared = sphere.radius * sphere.radius - inner(to_centre, to_centre) + along * along;
    const Real distance = along - sqrt(max(half_chord_squared, 0));
    const Exp<Hit> hit{distance, normalised(distance * direction - to_centre), sphere.colour, sphere.shine};
    return select(half_chord_squared > 0 && distance > 0 && distance < nearest.distance, hit, nearest);
  });
}

}  // namespace

V trace(const Acc<Sphere, 1>& spheres, const V& origin, const V& direction, const Exp<int>& bounces) {
  const auto goes_on = [&](Exp<Path> path) { return path.weight > 0 && path.bounces <= bounces; };
  const auto bounce = [&](Exp<Path> path) {
    const Exp<Hit> hit = nearest_hit(spheres, path.origin, path.direction);
    // A little above the surface, so that rounding cannot make the next ray hit it again.
    const V point = path.origin + hit.distance * path.direction + Real(1e-3F) * hit.normal;
    const V mirrored = path.direction - 2 * inner(path.direction, hit.normal) * hit.normal;

    const Real sunlit = select(nearest_hit(spheres, point, sun).distance < horizon, 0.0F, 1.0F);
    const Real matt = (1 - hit.shine) * (0.15 + 0.85 * sunlit * max(inner(hit.normal, sun), 0));
    const Real glint = sunlit * pow(max(inner(mirrored, sun), 0), 80);
    const V surface = matt * hit.colour + V{glint, glint, glint};
    const V sky = V(Vec{0.8F, 0.85F, 0.9F}) - sqrt(max(path.direction.y, 0)) * V(Vec{0.75F, 0.6F, 0.2F});
    const Real clear = select(hit.distance < horizon, exp(-hit.distance * hit.distance / 1000), 0);

    const V light = path.light + path.weight * (clear * surface + (1 - clear) * sky);
    return Exp<Path>{point, mirrored, light, path.weight * clear * hit.shine, path.bounces + 1};
  };
  return while_loop(Exp<Path>{origin, direction, Vec{}, 1.0F, 0}, goes_on, bounce).light;
}

Compiled<Image(Vector<Sphere>, int, int, int)> make_renderer(const Backend& backend) {
  return compile(backend, [](Acc<Sphere, 1> spheres, Exp<int> width, Exp<int> height, Exp<int> bounces) {
    return generate(std::tuple{height, width}, [&](auto row, auto column) {
      const Real right = cast<float>(2 * column + 1 - width) / cast<float>(2 * width);
      const Real up = cast<float>(height - 2 * row - 1) / cast<float>(2 * width);
      const V light = trace(spheres, Vec{0.2F, 1.8F, -6}, normalised({right, up - 0.15, 1.0F}), bounces);
      return rgb(sqrt(light.x), sqrt(light.y), sqrt(light.z));  // The root is close to a screen's gamma.
    });
  });
}

}  // namespace examples::ray
