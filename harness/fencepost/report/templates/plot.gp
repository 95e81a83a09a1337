# Run `gnuplot {{ plot.name }}.gp` in this folder to draw the plot again.
{% set better = "higher" if plot.unit.endswith("/s") else "lower" %}
{% set axis = "x" if plot.rows else "y" %}
{% set key_columns = 3 if plot.stacks | map("length") | max < 17 else 1 %}
{% set key_height = 18 * (styles | length / key_columns) | round(method="ceil") | int %}
{% set height = 125 + plot.rows | length * (12 + 5 * styles | length) if plot.rows else 340 %}
reset
set encoding utf8
set terminal svg size 580,{{ height + key_height }} font 'sans-serif,12' noenhanced background '#ffffff'
set output '{{ plot.name }}.svg'
set title {{ (plot.title ~ (" (oversubscribed)" if plot.timings | selectattr("oversubscribed") | first is defined else "")) | gnuplot }}
set key at screen 0.5,0.01 center bottom vertical maxrows {{ key_height // 18 }} Left reverse samplen 2
set bmargin at screen {{ ((68 + key_height) / (height + key_height)) | round(3) }}
set border linecolor '#777777'
set grid xtics ytics linetype 1 linecolor '#e4e4e4'
set tics nomirror scale 0.5 textcolor '#222222'
set errorbars 0.5
set logscale {{ axis }}
set {{ axis }}label {{ ((plot.unit | unit) ~ " (" ~ better ~ " is better)") | gnuplot }}
set {{ axis }}range [{{ "%g" | format(low) }}:{{ "%g" | format(high) }}]
set {{ axis }}tics ({% for tic in value_tics %}'{{ "{:,.10g}".format(tic) }}' {{ "%g" | format(tic) }}{{ ", " if not loop.last }}{% endfor %})
{% if plot.rows %}
set lmargin at screen {{ [0.03 + 0.0095 * plot.rows | map("length") | max, 0.6] | min | round(3) }}
set yrange [{{ plot.rows | length - 0.5 }}:-0.5]
set ytics font ',11' ({% for row in plot.rows %}{{ row | replace("%", "%%") | gnuplot }} {{ loop.index0 }}{{ ", " if not loop.last }}{% endfor %})
{% else %}
set logscale x 2
set xlabel 'size'
set xrange [{{ plot.sizes[0] / 2 }}:{{ plot.sizes[-1] * 2.0 }}]
set xtics ({% for label, size in size_tics %}{{ label | gnuplot }} {{ size }}{{ ", " if not loop.last }}{% endfor %})
{% endif %}
plot \
{% for stack, colour, symbol in styles %}
  '{{ plot.name }}.dat' index {{ loop.index0 }} {{ "using 2:1:3:4 with xerrorbars" if plot.rows else "using 1:2:3:4 with yerrorlines" }} linecolor '{{ colour }}' linewidth 1.5 pointtype {{ symbol }} pointsize 0.6 title {{ stack | gnuplot }}{{ ", \\" if not loop.last }}
{% endfor %}
unset output
