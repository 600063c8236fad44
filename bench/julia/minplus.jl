# The min-plus product r[i, j] = min over k of a[k, i] + b[k, j], in 2x2 tiles of 8-wide tuples.
# size(a, 1) is a multiple of 8, and size(a, 2) and size(b, 2) are even.

@inline lanes(m, k, j) = ntuple(l -> @inbounds(m[k + l, j]), Val(8))
@inline least(s::Lanes) = reduce(Base.FastMath.min_fast, s)

function minplus!(r::Matrix{Float32}, a::Matrix{Float32}, b::Matrix{Float32})
    for j in 1:2:size(b, 2), i in 1:2:size(a, 2)
        s00 = s10 = s01 = s11 = ntuple(_ -> floatmax(Float32), Val(8))
        for k in 0:8:(size(a, 1) - 8)
            a0, a1 = lanes(a, k, i), lanes(a, k, i + 1)
            b0, b1 = lanes(b, k, j), lanes(b, k, j + 1)
            s00, s10 = relax(s00, a0, b0), relax(s10, a1, b0)
            s01, s11 = relax(s01, a0, b1), relax(s11, a1, b1)
        end
        @inbounds r[i, j], r[i + 1, j] = least(s00), least(s10)
        @inbounds r[i, j + 1], r[i + 1, j + 1] = least(s01), least(s11)
    end
    return nothing
end
