// The card's view of a pair, for a lead to read. st.html would strip its maths.
export default ({ parentElement, data }) => {
  parentElement.querySelector(".pair").innerHTML = data.html;
};
