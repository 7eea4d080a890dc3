accel_add_folder(accel)
accel_embed(accel prelude prelude/types.hpp prelude/gpu.hpp prelude/integers.hpp prelude/floats.hpp prelude/casts.hpp
            prelude/indices.hpp)
