# The shortest two-step paths of a graph: r[i, j] is the least d[i, k] + d[k, j] over all k.

const LANES = 8
const BLOCK = 3
const Lanes = NTuple{LANES,Float32}

"Pads so that no path wins in the padding. Column i of `rows` is row i of `d`."
function padded_copies(d::Matrix{Float32})
    n = size(d, 1)
    vectors, padded = cld(n, LANES), cld(n, BLOCK) * BLOCK
    rows, columns = Matrix{Lanes}(undef, vectors, padded), Matrix{Lanes}(undef, vectors, padded)
    element(i, j) = i <= n && j <= n ? @inbounds(d[i, j]) : floatmax(Float32) / 2
    Threads.@threads for i in 1:padded
        for v in 1:vectors
            @inbounds rows[v, i] = ntuple(lane -> element(i, (v - 1) * LANES + lane), Val(LANES))
            @inbounds columns[v, i] = ntuple(lane -> element((v - 1) * LANES + lane, i), Val(LANES))
        end
    end
    return rows, columns
end

@inline relax(least::Lanes, x::Lanes, y::Lanes) =
    ntuple(lane -> @fastmath(min(least[lane], x[lane] + y[lane])), Val(LANES))

function two_step_paths!(r::Matrix{Float32}, d::Matrix{Float32})
    n = size(d, 1)
    rows, columns = padded_copies(d)
    Threads.@threads for j in 0:BLOCK:(n - 1)
        for i in 0:BLOCK:(n - 1)
            s11 = s21 = s31 = s12 = s22 = s32 = s13 = s23 = s33 = ntuple(_ -> floatmax(Float32), Val(LANES))
            @inbounds for v in axes(rows, 1)
                x1, x2, x3 = rows[v, i + 1], rows[v, i + 2], rows[v, i + 3]
                y1, y2, y3 = columns[v, j + 1], columns[v, j + 2], columns[v, j + 3]
                s11, s21, s31 = relax(s11, x1, y1), relax(s21, x2, y1), relax(s31, x3, y1)
                s12, s22, s32 = relax(s12, x1, y2), relax(s22, x2, y2), relax(s32, x3, y2)
                s13, s23, s33 = relax(s13, x1, y3), relax(s23, x2, y3), relax(s33, x3, y3)
            end
            block = ((s11, s21, s31), (s12, s22, s32), (s13, s23, s33))
            for b in 1:BLOCK, a in 1:BLOCK
                if i + a <= n && j + b <= n
                    @inbounds r[i + a, j + b] = reduce(Base.FastMath.min_fast, block[b][a])
                end
            end
        end
    end
    return r
end
