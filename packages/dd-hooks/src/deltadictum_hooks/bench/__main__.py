from deltadictum_hooks.bench.cli import bench_command

bench_command()
