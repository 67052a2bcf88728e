import { useMemo } from "preact/hooks";
import { readPages } from "../api/client";
import type { ListRoute, Options } from "../api/routes";
import { useAction } from "../state/action";
import type { Topic } from "../state/events";
import { useResource } from "../state/resource";
import { Button } from "../ui/Button";

/** A list that shows its first page, and one more each time its `more` button is pressed. */
export function usePages<R extends ListRoute>(
  route: R,
  options: Options<"GET", R>,
  topics: Topic[],
) {
  const key = JSON.stringify([route, options]);
  const wanted = useMemo(() => ({ pages: 1 }), [key]);
  const action = useAction();

  function showMore() {
    wanted.pages++;
    return resource.refresh();
  }

  const resource = useResource(key, () => readPages(route, options, wanted.pages), topics);
  const more = resource.data.value?.hasMore && (
    <Button class="button show-more" busy={action.busy} onClick={() => action.run(showMore)}>
      Show more
    </Button>
  );
  return { items: resource.data.value?.items, error: resource.error.value, more };
}
