import { type ComponentType, type FunctionComponent, type ReactNode, useEffect, useState } from "react";

/**
 * A component whose code loads on first use; until then `meanwhile` is drawn. React's own `lazy` would hold each
 * one back for 300 ms, which suits a network, not files that are already here.
 */
export function lazy<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  meanwhile?: (props: Props) => ReactNode,
): FunctionComponent<Props> {
  let loaded: ComponentType<Props> | undefined;
  // biome-ignore lint/correctness/noComponentHookFactories: this is called once, at the top of a module
  return function Lazy(props: Props) {
    const [Component, setComponent] = useState(() => loaded);
    useEffect(() => {
      if (Component) return;
      load().then(
        (module) => {
          loaded = module.default;
          setComponent(() => loaded);
        },
        (error) =>
          setComponent(() => {
            throw error;
          }),
      );
    }, [Component]);
    return Component ? <Component {...props} /> : meanwhile?.(props);
  };
}
